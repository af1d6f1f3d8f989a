import HalfhashPosters
import XCTest

final class GoldenTests: XCTestCase {
    func testRowsOfEveryTypeGivePythonsCodes() throws {
        for one in vectors.encode {
            let model = try Model(data: golden(one.model))
            let codes =
                switch one.type {
                case "uint8": try model.encode(one.rows.map { UInt8($0) })
                case "int8": try model.encode(one.rows.map { Int8($0) })
                case "int16": try model.encode(one.rows.lazy.map { Int16($0) })
                default: try model.encode(([0] + one.rows).dropFirst())
                }
            XCTAssertEqual(codes, bytes(one.codes))
            XCTAssertEqual(model.fingerprint, UInt64(one.fingerprint, radix: 16))
            XCTAssertEqual(one.rows.count / model.featureCount * model.codeSize, codes.count)
            XCTAssertEqual((model.bitCount + 7) / 8, model.codeSize)
            XCTAssertFalse(model.kernel.isEmpty)
        }
    }

    func testEveryFormatAndRotationGivesPythonsKeypoints() throws {
        let model = try Model(data: golden("pixels.hhm"))
        for one in vectors.extract {
            let found = try model.extract(PixelImage(one.image), keypointCount: one.nKeypoints)
            let numbers = found.keypoints.flatMap { [$0.x, $0.y, $0.size, $0.angle, $0.strength] }
            XCTAssertEqual(numbers, one.keypoints)
            XCTAssertEqual(found.codes, bytes(one.codes))
        }
    }

    func testArraysPointersAndRowsWithNoGapGiveTheSameCodes() throws {
        let (model, one) = (try Model(data: golden("pixels.hhm")), vectors.extract[0])
        let (width, height, stride) = (one.image.width, one.image.height, one.image.stride)
        func check(_ image: PixelImage) throws {
            XCTAssertEqual(try model.extract(image, keypointCount: one.nKeypoints).codes, bytes(one.codes))
        }
        let packed = (0..<height).flatMap { vectors.frame[($0 * stride)...].prefix(width) }
        try check(PixelImage(packed, width: width, height: height))
        try vectors.frame.withUnsafeBytes {
            try check(PixelImage($0, width: width, height: height, stride: stride))
        }
    }

    func testMatchingGivesPythonsHits() throws {
        let (model, one) = (try Model(data: golden("pixels.hhm")), vectors.match)
        let (a, b, rules) = (bytes(one.queries), bytes(one.database), one.ruled)
        func flat(_ hits: [Model.Hit]) -> [Int] { hits.flatMap { [$0.query, $0.index, $0.distance] } }
        XCTAssertEqual(flat(try model.knn(a, b, k: 2)), one.twoNearest)
        XCTAssertEqual(flat(try model.match(a, b)), one.default)
        let ruled = try model.match(
            a, b, ratio: rules.ratio, mutual: rules.mutual, maxDistance: rules.maxDistance)
        XCTAssertEqual(flat(ruled), rules.hits)
        XCTAssertEqual(try model.match(a, b, ratio: nil, mutual: false), try model.knn(a, b, k: 1))
    }

    func testCopiedAndMappedIndexesGivePythonsNeighbours() throws {
        for one in vectors.search {
            func check(_ found: [[Index.Neighbour]], _ expected: Vectors.Neighbours) {
                XCTAssertEqual(found.reduce([0]) { $0 + [$0.last! + $1.count] }, expected.offsets)
                XCTAssertEqual(found.joined().map(\.id), ids(expected.ids))
                let accuracy: Float = one.index == "cosine.hhi" ? 0.001 : 0
                assertClose(found.joined().map(\.distance), expected.distances, accuracy)
            }
            for index in [try Index(data: golden(one.index)), try Index(mapping: goldenURL(one.index))] {
                func search(_ allowed: [Int64]?) throws -> [[Index.Neighbour]] {
                    try one.rows.map { try index.search($0, k: one.k, allowed: allowed) }
                        ?? index.search(codes: bytes(one.codes), k: one.k, allowed: allowed)
                }
                XCTAssertEqual(index.count, one.count)
                check(try search(nil), one.nearest)
                check(try search(ids(one.allowed)), one.nearestAllowed)
                XCTAssertEqual(try search([]), [[], [], []])
                check(try index.within(codes: bytes(one.codes), radius: one.radius), one.within)
                XCTAssertEqual(try index.model?.encode(one.rows!), one.rows.map { _ in bytes(one.codes) })
                XCTAssertEqual(try index.save(), try golden(one.index))
            }
        }
    }

    func testAChangedIndexIsSavedAsPythonSavesIt() throws {
        let one = vectors.changedIndex
        let index = try Index(model: Model(data: golden(one.model)))
        XCTAssertEqual(try index.add(one.rows, ids: ids(one.ids)), ids(one.ids))
        try index.remove(ids(one.removed))
        XCTAssertEqual(try sha256(index.save()), one.sha256)
    }

    func testTheMetricReachesTheIndex() throws {
        let one = vectors.search.first { $0.index == "cosine.hhi" }!
        let saved = try Index(data: golden(one.index))
        func distances(_ metric: Index.Metric) throws -> [Float] {
            let index = try Index(model: saved.model!, metric: metric)
            try index.add(one.rows!)
            return try index.search(one.rows!.map { $0 * 100 }, effort: .infinity).joined().map(\.distance)
        }
        XCTAssertLessThanOrEqual(try distances(.cosine).max()!, 2)
        XCTAssertGreaterThan(try distances(.l2).min()!, 2)
    }

    func testReadyCodesAreNumberedAndFound() throws {
        let index = try Index(codeSize: 2)
        XCTAssertEqual(try index.add(codes: [0, 0, 255, 1]), [0, 1])
        XCTAssertEqual(try index.add(codes: [3, 0], ids: [.min]), [.min])
        let found = try index.search(codes: [0, 0])[0]
        XCTAssertEqual(found.map(\.id), [0, .min, 1])
        XCTAssertEqual(found.map(\.distance), [0, 2, 9])
        XCTAssertEqual(index.codeSize, 2)
    }

    func testTheEmbeddedGalleryGivesPythonsSightings() throws {
        let gallery = try Gallery.embedded()
        for one in vectors.find {
            let found = try gallery.find(PixelImage(one.image))
            XCTAssertEqual(found.map(\.name), one.sightings.map(\.name))
            for (seen, expected) in zip(found, one.sightings) {
                XCTAssertEqual([seen.width, seen.height], [expected.width, expected.height])
                XCTAssertGreaterThanOrEqual(seen.inliers, 4)
                assertClose(seen.corners.flatMap { [$0.x, $0.y] }, expected.corners, 0.1)
                assertClose(seen.homography, expected.homography, 0.1)
                let pose = try seen.pose(cameraMatrix: one.camera, width: one.realWidth)
                assertClose(pose.rotation, expected.rotation, 0.01)
                assertClose((0..<3).map { pose.translation[$0] }, expected.translation, 0.01)
            }
        }
    }

    func testAChangedGalleryIsSavedAsPythonSavesIt() throws {
        let (gallery, one) = (try Gallery.embedded(), vectors.changedGallery)
        try gallery.add(one.added, image: PixelImage(one.image))
        try gallery.remove(one.removed)
        XCTAssertEqual(try gallery.names, one.names)
        XCTAssertEqual(gallery.count, one.names.count)
        XCTAssertEqual(try sha256(gallery.save()), one.sha256)
        XCTAssertEqual(try Gallery.embedded().save(), try golden("pictures.hhg"))
    }

    func testAddingTellsOfPlainAndRepeatedPictures() throws {
        let gallery = try Gallery(model: Gallery.embedded().model, keypointCount: 200)
        let frame = PixelImage(vectors.find[0].image)
        let first = try gallery.add("first", image: frame)
        XCTAssertEqual(first.keypointCount, 200)
        XCTAssertFalse(first.isPlain)
        XCTAssertNil(first.duplicate)
        XCTAssertEqual(try gallery.add("second", image: frame).duplicate, "first")
        let wall = PixelImage([UInt8](repeating: 9, count: 10_000), width: 100, height: 100)
        XCTAssert(try gallery.add("wall", image: wall).isPlain)
        XCTAssertEqual(try gallery.find(wall), [])
    }
}
