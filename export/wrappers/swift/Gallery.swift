import CRuntime
import Foundation

/// Named flat pictures, to recognise in camera frames.
public final class Gallery: Sendable {
    /// What to tell the user about a picture that was added.
    public struct Added: Hashable, Sendable {
        public let keypointCount: Int
        /// It has too little texture to be found reliably.
        public let isPlain: Bool
        /// The name of an earlier picture that it repeats.
        public let duplicate: String?
    }

    private let handle: Handle

    /// An empty gallery, with its own copy of a pixel model. A picture keeps up to `keypointCount`.
    public init(model: Model, keypointCount: Int = 250) throws {
        let most = try int32(keypointCount, "keypointCount")
        handle = try Handle { gallery in
            model.handle.use { halfhash_object_create_gallery(gallery, $0.pointer, most) }
        }
    }

    /// Copies and checks the bytes of a `.hhg` file.
    public init(data: Data) throws { handle = try Handle(HALFHASH_KIND_GALLERY, copying: data) }

    /// Uses a `.hhg` file in place, without reading or checking all of it. While the gallery
    /// lives, replace the file only by an atomic write. The first change copies it into memory.
    public init(mapping url: URL) throws {
        handle = try Handle(HALFHASH_KIND_GALLERY, mapping: url)
    }

    public var count: Int { handle.count }

    public var names: [String] {
        get throws {
            try handle.use { object in
                try object.check(halfhash_object_pictures(object.pointer))
                return object.pictures.map(\.name)
            }
        }
    }

    /// A new copy of the model.
    public var model: Model {
        get throws { try Model(data: handle.file(from: halfhash_object_save_model)) }
    }

    /// The bytes of a `.hhg` file.
    public func save() throws -> Data { try handle.file(from: halfhash_object_save) }

    /// A picture whose name is there already replaces the old one.
    @discardableResult
    public func add(_ name: String, image: PixelImage) throws -> Added {
        try handle.use { object in
            try image.give(to: object) {
                halfhash_object_add_picture(object.pointer, name, name.utf8.count)
            }
            let facts = object.result(2, of: Int32.self)
            return Added(
                keypointCount: Int(facts[0]), isPlain: facts[1] != 0,
                duplicate: object.pictures.first?.name)
        }
    }

    /// A name that is not there is passed over.
    public func remove(_ name: String) throws {
        try handle.use {
            try $0.check(halfhash_object_remove_picture($0.pointer, name, name.utf8.count))
        }
    }

    /// The pictures that the image shows.
    public func find(_ image: PixelImage) throws -> [Sighting] {
        let everyStage: Int32 = 4
        return try handle.use { object in
            try image.give(to: object) { halfhash_object_find(object.pointer, everyStage) }
            var numbers = object.result(2, of: Float.self)[...]
            return object.pictures.map { picture in
                let corners = (0..<4).map { _ in SIMD2(numbers.take(2)) }
                return Sighting(
                    name: picture.name, inliers: picture.count, corners: corners,
                    homography: numbers.take(9), width: picture.width, height: picture.height)
            }
        }
    }
}

extension Object {
    /// The list of pictures that a gallery's call leaves.
    fileprivate var pictures: [(name: String, width: Int, height: Int, count: Int)] {
        let fields = result(0, of: Int32.self).map(Int.init)
        var names = result(1, of: UInt8.self)[...]
        return stride(from: 0, to: fields.count, by: 4).map { at in
            let name = String(decoding: names.take(fields[at]), as: UTF8.self)
            return (name, fields[at + 1], fields[at + 2], fields[at + 3])
        }
    }
}

extension Slice {
    fileprivate mutating func take(_ count: Int) -> [Element] {
        defer { removeFirst(count) }
        return Array(prefix(count))
    }
}
