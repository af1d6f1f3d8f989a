// The lines of release 1's README, which must keep working.
import sift

final class Coder {
    private let memory: UnsafeMutableRawPointer
    private let encoder: OpaquePointer?

    init() {
        memory = .allocate(byteCount: Int(SIFT_MEMORY_SIZE), alignment: 1)
        encoder = sift_init(memory, Int(SIFT_MEMORY_SIZE))
    }

    deinit { memory.deallocate() }

    func encode(_ rows: [UInt8]) -> [UInt8] {
        let count = rows.count / Int(SIFT_FEATURES)
        var codes = [UInt8](repeating: 0, count: count * Int(SIFT_BYTES))
        let status = sift_encode_u8(encoder, rows, count, 0, &codes)
        precondition(status == SIFT_OK.rawValue)
        return codes
    }

    func match(_ codes: [UInt8], _ known: [UInt8]) -> [sift_hit] {
        let bytes = Int(SIFT_BYTES)
        var hits = [sift_hit](repeating: sift_hit(), count: codes.count / bytes)
        var count = 0
        let status = sift_match(codes, codes.count / bytes, known, known.count / bytes, bytes,
            nil, &hits, &count, sift_cpu_features())
        precondition(status == SIFT_OK.rawValue)
        return Array(hits.prefix(count))
    }
}
