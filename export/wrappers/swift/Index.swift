import CRuntime
import Foundation

/// Codes with ids, to search by rows or by codes. Those lie one after another in flat collections.
public final class Index: Sendable {
    /// What a model with a decoder ranks by. Any other ranks by Hamming distance.
    public enum Metric: Sendable {
        case l2, cosine
    }

    public struct Neighbour: Hashable, Sendable {
        public let id: Int64
        public let distance: Float
    }

    private let handle: Handle

    /// An empty index, with its own copy of the model.
    public init(model: Model, metric: Metric = .l2) throws {
        let metric = Int32((metric == .l2 ? HALFHASH_METRIC_L2 : HALFHASH_METRIC_COSINE).rawValue)
        handle = try Handle { index in
            model.handle.use { halfhash_object_create_index(index, $0.pointer, 0, metric) }
        }
    }

    /// An empty index of ready codes, each of `codeSize` bytes.
    public init(codeSize: Int) throws {
        let size = try int32(codeSize, "codeSize")
        handle = try Handle { halfhash_object_create_index($0, nil, size, 0) }
    }

    /// Copies and checks the bytes of a `.hhi` file.
    public init(data: Data) throws { handle = try Handle(HALFHASH_KIND_INDEX, copying: data) }

    /// Searches a `.hhi` file in place, without reading or checking all of it. While the index
    /// lives, replace the file only by an atomic write. The first change copies it into memory.
    public init(mapping url: URL) throws { handle = try Handle(HALFHASH_KIND_INDEX, mapping: url) }

    public var count: Int { handle.count }
    /// The bytes of one code.
    public var codeSize: Int { handle.codeSize }

    /// A new copy of the model, or `nil` for an index of ready codes.
    public var model: Model? {
        get throws {
            let file = try handle.file(from: halfhash_object_save_model)
            return file.isEmpty ? nil : try Model(data: file)
        }
    }

    /// The bytes of a `.hhi` file.
    public func save() throws -> Data { try handle.file(from: halfhash_object_save) }

    /// Returns the rows' ids. A row whose id is there already replaces the old one.
    @discardableResult
    public func add<Rows: Collection>(_ rows: Rows, ids: [Int64]? = nil) throws -> [Int64]
    where Rows.Element: FeatureValue {
        try withBytes(of: rows) { try add($0, runtimeType(of: Rows.Element.self), ids) }
    }

    @discardableResult
    public func add(codes: [UInt8], ids: [Int64]? = nil) throws -> [Int64] {
        try codes.withUnsafeBytes { try add($0, HALFHASH_TYPE_CODE, ids) }
    }

    /// An id that is not there is passed over.
    public func remove(_ ids: [Int64]) throws {
        try handle.use { try $0.check(halfhash_object_remove_rows($0.pointer, ids, idCount(ids))) }
    }

    /// For each row, up to `k` neighbours, nearest first.
    ///
    /// - Parameters:
    ///   - effort: More finds more of the true neighbours, and `.infinity` scans every code.
    ///   - allowed: The only ids that may be found.
    public func search<Rows: Collection>(
        _ rows: Rows, k: Int = 10, effort: Double = 1, allowed: [Int64]? = nil
    ) throws -> [[Neighbour]] where Rows.Element: FeatureValue {
        try withBytes(of: rows) {
            try search($0, runtimeType(of: Rows.Element.self), k, effort, allowed)
        }
    }

    public func search(
        codes: [UInt8], k: Int = 10, effort: Double = 1, allowed: [Int64]? = nil
    ) throws -> [[Neighbour]] {
        try codes.withUnsafeBytes { try search($0, HALFHASH_TYPE_CODE, k, effort, allowed) }
    }

    /// For each code, every neighbour up to a Hamming distance of `radius`.
    public func within(codes: [UInt8], radius: Int) throws -> [[Neighbour]] {
        try neighbours { try halfhash_object_within($0, codes, codes.count, int32(radius, "radius")) }
    }

    private func add(
        _ rows: UnsafeRawBufferPointer, _ type: halfhash_type, _ ids: [Int64]?
    ) throws -> [Int64] {
        try handle.use { object in
            try object.check(
                halfhash_object_add_rows(
                    object.pointer, Int32(type.rawValue), rows.baseAddress, rows.count, ids ?? [],
                    idCount(ids)))
            return Array(object.result(0, of: Int64.self))
        }
    }

    private func search(
        _ rows: UnsafeRawBufferPointer, _ type: halfhash_type, _ k: Int, _ effort: Double,
        _ allowed: [Int64]?
    ) throws -> [[Neighbour]] {
        try neighbours {
            try halfhash_object_search(
                $0, Int32(type.rawValue), rows.baseAddress, rows.count, int32(k, "k"), effort,
                allowed ?? [], idCount(allowed))
        }
    }

    private func neighbours(of call: (OpaquePointer) throws -> Int32) throws -> [[Neighbour]] {
        try handle.use { object in
            try object.check(call(object.pointer))
            let ids = object.result(0, of: Int64.self)
            let distances = object.result(1, of: Float.self)
            let offsets = object.result(2, of: Int32.self)
            return zip(offsets, offsets.dropFirst()).map { start, end in
                (Int(start)..<Int(end)).map { Neighbour(id: ids[$0], distance: distances[$0]) }
            }
        }
    }
}
