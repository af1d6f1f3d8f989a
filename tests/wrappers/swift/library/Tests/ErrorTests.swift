import HalfhashPosters
import XCTest

extension Double: HalfhashPosters.FeatureValue {}

final class ErrorTests: XCTestCase {
    func testBadRowsAndCodesThrow() throws {
        let model = try Model(data: golden("half.hhm"))
        let code = [UInt8](repeating: 0, count: model.codeSize)
        assertThrows(try model.encode([Float(1)]), "not a whole number of rows")
        assertThrows(try model.encode(repeatElement(Float.nan, count: model.featureCount)), "NaN")
        assertThrows(try model.encode([1.0 as Double]), "not Double")
        assertThrows(try model.match(code + [0], code), "not a whole number of codes")
        assertThrows(try model.match(code, code, ratio: .nan), "ratio")
        assertThrows(try model.match(code, code, maxDistance: -1), "not -1")
        assertThrows(try model.match(code, code, maxDistance: .min), "32 bits")
        assertThrows(try model.knn(code, code, k: 0), "not 0")
        assertThrows(try model.knn(code, code, k: 1 << 32 + 1), "32 bits")
        assertThrows(try model.extract(PixelImage(vectors.find[0].image)), "pixel model")
        assertThrows(try Gallery(model: model), "pixel model")
        XCTAssertEqual(try model.knn(code, code, k: 5).count, 1)
    }

    func testEmptyInputGivesEmptyResults() throws {
        let model = try Model(data: golden("half.hhm"))
        let (index, code) = (try Index(model: model), [UInt8](repeating: 0, count: model.codeSize))
        let nothing = UnsafeBufferPointer<Float>(start: nil, count: 0)
        XCTAssertEqual(try model.encode(nothing), [])
        XCTAssertEqual(try model.encode(Data()), [])
        XCTAssertEqual(try model.match([], code), [])
        XCTAssertEqual(try model.match(code, []), [])
        XCTAssertEqual(try model.knn(code, [], k: 1), [])
        XCTAssertEqual(try index.add(nothing, ids: []), [])
        XCTAssertEqual(try index.search(nothing), [])
        XCTAssertEqual(try index.search(codes: code), [[]])
        XCTAssertEqual(try index.within(codes: [], radius: 1), [])
        try index.remove([])
        XCTAssertEqual(try Gallery(model: Gallery.embedded().model).names, [])
    }

    func testBadImagesThrow() throws {
        let (gallery, pixels) = (try Gallery.embedded(), [UInt8](repeating: 0, count: 100))
        let model = try gallery.model
        let cases = [
            (PixelImage(pixels, width: 10, height: 11), "needs at least 110"),
            (PixelImage(pixels, width: 10, height: 10, format: .rgb), "needs at least 300"),
            (PixelImage(Data(), width: 1, height: 1), "has 0 bytes"),
            (PixelImage(pixels, width: -1, height: 10), "-1 x 10"),
            (PixelImage(pixels, width: 1 << 32 + 10, height: 10), "32 bits"),
            (PixelImage(pixels, width: 10, height: 10, stride: -10), "stride is -10"),
            (PixelImage(pixels, width: 10, height: 10, rotation: 45), "not 45"),
        ]
        for (image, words) in cases {
            assertThrows(try model.extract(image), words)
            assertThrows(try gallery.find(image), words)
            assertThrows(try gallery.add("new", image: image), words)
        }
        let frame = PixelImage(vectors.find[0].image)
        assertThrows(try model.extract(frame, keypointCount: 0), "not 0")
        assertThrows(try gallery.add(String(repeating: "a", count: 1 << 20), image: frame), "limit")
        XCTAssertEqual(try gallery.save(), try golden("pictures.hhg"))
    }

    func testABadCameraThrows() throws {
        let one = vectors.find[0]
        let seen = try XCTUnwrap(Gallery.embedded().find(PixelImage(one.image)).first)
        assertThrows(try seen.pose(cameraMatrix: [], width: 1), "fx, 0, cx")
        assertThrows(try seen.pose(cameraMatrix: one.camera.reversed(), width: 1), "fx, 0, cx")
        assertThrows(try seen.pose(cameraMatrix: one.camera, width: .nan), "width nan")
    }

    func testAnIndexRefusesBadArgumentsAndStaysAsItWas() throws {
        let index = try Index(codeSize: 2)
        assertThrows(try Index(codeSize: 0), "not 0")
        assertThrows(try index.add([Float(1), 2]), "no model")
        assertThrows(try index.add(codes: [1, 2], ids: []), "ids")
        assertThrows(try index.add(codes: [1, 2], ids: [-1]), "but -1")
        assertThrows(try index.search(codes: [1, 2], effort: 0), "effort")
        assertThrows(try index.within(codes: [1, 2], radius: -1), "radius")
        XCTAssertEqual(index.count, 0)
    }

    func testDamagedFilesAndThoseOfAnotherKindThrow() throws {
        let openers: [(String, (Data) throws -> Any)] = [
            ("half.hhm", Model.init(data:)), ("model.hhi", Index.init(data:)),
            ("pictures.hhg", Gallery.init(data:)),
        ]
        for (name, open) in openers {
            var file = try golden(name)
            assertThrows(try open(Data()), "not one of halfhash's", .badFile)
            assertThrows(try open(file.prefix(file.count / 2)), ".", .badFile)
            file[file.count / 2] ^= 1
            assertThrows(try open(file), ".", .badFile)
        }
        assertThrows(try Model(data: golden("model.hhi")), "is an index", .badFile)
        assertThrows(try Index(mapping: goldenURL("pictures.hhg")), "is a gallery", .badFile)
        assertThrows(try Index(mapping: URL(string: "notes.hhi")!), "not a file's URL")
        XCTAssertThrowsError(try Gallery(mapping: goldenURL("missing.hhg")))
        XCTAssertThrowsError(try Gallery(mapping: goldenURL(".")))

        let empty = FileManager.default.temporaryDirectory.appendingPathComponent("\(UUID()).hhi")
        try Data().write(to: empty)
        defer { try? FileManager.default.removeItem(at: empty) }
        assertThrows(try Index(mapping: empty), "not one of halfhash's", .badFile)
    }
}
