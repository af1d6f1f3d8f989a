import CRuntime
import Foundation

/// Turns rows and images into codes, and matches codes. Rows and codes lie one after another in
/// flat collections.
public final class Model: Sendable {
    public struct Keypoint: Hashable, Sendable {
        public let x: Float
        public let y: Float
        public let size: Float
        public let angle: Float
        public let strength: Float
    }

    /// An image's keypoints, with a code for each.
    public struct Features: Hashable, Sendable {
        public let keypoints: [Keypoint]
        public let codes: [UInt8]
    }

    /// The positions of a query and of a code in the database, and their Hamming distance.
    public struct Hit: Hashable, Sendable {
        public let query: Int
        public let index: Int
        public let distance: Int
    }

    let handle: Handle

    init(handle: Handle) { self.handle = handle }

    /// Copies and checks the bytes of a `.hhm` file.
    public convenience init(data: Data) throws {
        self.init(handle: try Handle(HALFHASH_KIND_MODEL, copying: data))
    }

    public var featureCount: Int { handle.use { halfhash_object_features($0.pointer) } }
    public var bitCount: Int { handle.use { halfhash_object_bits($0.pointer) } }
    /// The bytes of one code.
    public var codeSize: Int { handle.codeSize }
    /// Store this beside your codes: they compare only with codes of the same fingerprint.
    public var fingerprint: UInt64 { handle.use { halfhash_object_fingerprint($0.pointer) } }
    /// The instruction set that encodes on this CPU.
    public var kernel: String { handle.use { String(cString: halfhash_object_kernel($0.pointer)) } }

    public func encode<Rows: Collection>(_ rows: Rows) throws -> [UInt8]
    where Rows.Element: FeatureValue {
        let type = Int32(try runtimeType(of: Rows.Element.self).rawValue)
        return try withBytes(of: rows) { rows in
            try handle.use { object in
                try object.check(
                    halfhash_object_encode(object.pointer, type, rows.baseAddress, rows.count))
                return Array(object.result(0, of: UInt8.self))
            }
        }
    }

    /// Finds up to `keypointCount` keypoints and codes them. It needs a pixel model.
    public func extract(_ image: PixelImage, keypointCount: Int = 1000) throws -> Features {
        let most = try int32(keypointCount, "keypointCount")
        return try handle.use { object in
            try image.give(to: object) { halfhash_object_extract(object.pointer, most) }
            let keypoints = object.result(0, of: halfhash_keypoint.self).map {
                Keypoint(x: $0.x, y: $0.y, size: $0.size, angle: $0.angle, strength: $0.strength)
            }
            return Features(keypoints: keypoints, codes: Array(object.result(1, of: UInt8.self)))
        }
    }

    /// Each query's nearest code, where that passes the tests.
    ///
    /// - Parameters:
    ///   - ratio: The distance must be below this share of the second nearest's. `nil` skips the test.
    ///   - mutual: The query must be the nearest to that code too.
    public func match(
        _ queries: [UInt8], _ database: [UInt8], ratio: Double? = 0.8, mutual: Bool = true,
        maxDistance: Int? = nil
    ) throws -> [Hit] {
        try hits {
            try halfhash_object_match(
                $0, queries, queries.count, database, database.count, ratio ?? 0, mutual ? 1 : 0,
                int32(min(maxDistance ?? .max, Int(Int32.max)), "maxDistance"))
        }
    }

    /// The `k` nearest codes of each query in turn, or all of a smaller database, nearest first.
    public func knn(_ queries: [UInt8], _ database: [UInt8], k: Int) throws -> [Hit] {
        try hits {
            try halfhash_object_knn(
                $0, queries, queries.count, database, database.count, int32(k, "k"))
        }
    }

    private func hits(of call: (OpaquePointer) throws -> Int32) throws -> [Hit] {
        try handle.use { object in
            try object.check(call(object.pointer))
            return object.result(0, of: halfhash_hit.self).map {
                Hit(query: Int($0.query), index: Int($0.index), distance: Int($0.distance))
            }
        }
    }
}
