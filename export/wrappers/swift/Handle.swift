import CRuntime
import Foundation

/// Owns one object of the runtime, which takes one call at a time. The lock makes it sendable.
final class Handle: @unchecked Sendable {
    private let object: Object
    private let lock = NSLock()
    private let mapping: MappedFile?

    init(keeping mapping: MappedFile? = nil, create: (OpaquePointer) -> Int32) throws {
        guard let pointer = halfhash_object_new() else {
            throw HalfhashError("There is not enough memory.", kind: .outOfMemory)
        }
        self.object = Object(pointer: pointer)
        self.mapping = mapping
        try object.check(create(pointer))  // Every property is set, so a throw runs deinit.
    }

    convenience init(_ kind: halfhash_kind, copying file: Data) throws {
        try self.init { pointer in
            file.withUnsafeBytes {
                halfhash_object_open(pointer, Int32(kind.rawValue), $0.baseAddress, $0.count, 0)
            }
        }
    }

    convenience init(_ kind: halfhash_kind, mapping url: URL) throws {
        let file = try MappedFile(url)
        try self.init(keeping: file) {
            halfhash_object_open($0, Int32(kind.rawValue), file.start, file.size, 1)
        }
    }

    deinit { halfhash_object_free(object.pointer) }

    func use<Result>(_ body: (Object) throws -> Result) rethrows -> Result {
        lock.lock()
        defer { lock.unlock() }
        return try withExtendedLifetime(self) { try body(object) }
    }

    var count: Int { use { halfhash_object_count($0.pointer) } }
    var codeSize: Int { use { halfhash_object_bytes($0.pointer) } }

    /// The file that `save` leaves as its result.
    func file(from save: (OpaquePointer?) -> Int32) throws -> Data {
        try use { object in
            try object.check(save(object.pointer))
            return Data(object.result(0, of: UInt8.self))
        }
    }
}

/// An object while its handle is locked.
struct Object {
    let pointer: OpaquePointer

    func check(_ outcome: Int32) throws {
        let kind: HalfhashError.Kind
        switch outcome {
        case Int32(HALFHASH_DONE.rawValue): return
        case Int32(HALFHASH_BAD_FILE.rawValue): kind = .badFile
        case Int32(HALFHASH_NO_MEMORY.rawValue): kind = .outOfMemory
        default: kind = .badArgument
        }
        throw HalfhashError(String(cString: halfhash_object_message(pointer)), kind: kind)
    }

    /// A view that holds until the object's next call.
    func result<Value>(_ number: Int32, of _: Value.Type) -> UnsafeBufferPointer<Value> {
        UnsafeBufferPointer(
            start: halfhash_object_result(pointer, number)?.assumingMemoryBound(to: Value.self),
            count: halfhash_object_result_size(pointer, number) / MemoryLayout<Value>.stride)
    }
}
