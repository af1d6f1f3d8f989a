import Foundation
import HalfhashPosters
import XCTest

/// tests/golden/wrappers.json, which the README beside it describes.
struct Vectors: Decodable {
    struct Image: Decodable {
        let format: String, width: Int, height: Int, stride: Int, rotation: Int
    }
    struct Encoding: Decodable {
        let model: String, fingerprint: String, type: String, rows: [Float], codes: String
    }
    struct Extraction: Decodable {
        let image: Image, nKeypoints: Int, keypoints: [Float], codes: String
    }
    struct Matching: Decodable {
        struct Ruled: Decodable { let ratio: Double, mutual: Bool, maxDistance: Int, hits: [Int] }
        let queries: String, database: String, twoNearest: [Int], `default`: [Int], ruled: Ruled
    }
    struct Neighbours: Decodable { let offsets: [Int], distances: [Float], ids: [String] }
    struct Search: Decodable {
        let index: String, count: Int, rows: [Float]?, codes: String, k: Int, nearest: Neighbours
        let allowed: [String], nearestAllowed: Neighbours, radius: Int, within: Neighbours
    }
    struct ChangedIndex: Decodable {
        let model: String, rows: [Float], ids: [String], removed: [String], sha256: String
    }
    struct Sighting: Decodable {
        let name: String, width: Int, height: Int
        let corners: [Float], homography: [Float], rotation: [Float], translation: [Float]
    }
    struct Finding: Decodable {
        let image: Image, camera: [Float], realWidth: Float, sightings: [Sighting]
    }
    struct ChangedGallery: Decodable {
        let added: String, image: Image, removed: String, names: [String], sha256: String
    }

    let frame: Data, encode: [Encoding], extract: [Extraction], match: Matching, search: [Search]
    let changedIndex: ChangedIndex, find: [Finding], changedGallery: ChangedGallery
}

let vectors: Vectors = {
    let decoder = JSONDecoder()
    decoder.keyDecodingStrategy = .convertFromSnakeCase
    return try! decoder.decode(Vectors.self, from: golden("wrappers.json"))
}()

func goldenURL(_ name: String) -> URL {
    URL(fileURLWithPath: #filePath).appendingPathComponent("../../../golden/\(name)").standardized
}

func golden(_ name: String) throws -> Data { try Data(contentsOf: goldenURL(name)) }

extension PixelImage {
    init(_ image: Vectors.Image) {
        let formats: [String: Format] = [
            "grey": .grey, "rgb": .rgb, "bgr": .bgr, "rgba": .rgba, "bgra": .bgra, "yuyv": .yuyv,
            "rgb565le": .rgb565LE, "rgb565be": .rgb565BE,
        ]
        self.init(
            vectors.frame, width: image.width, height: image.height, stride: image.stride,
            format: formats[image.format]!, rotation: image.rotation)
    }
}

func bytes(_ hexadecimal: String) -> [UInt8] {
    let digits = hexadecimal.map { UInt8($0.hexDigitValue!) }
    return stride(from: 0, to: digits.count, by: 2).map { digits[$0] << 4 | digits[$0 + 1] }
}

func ids(_ texts: [String]) -> [Int64] { texts.map { Int64($0)! } }

func sha256(_ data: Data) throws -> String {
    let (process, input, output) = (Process(), Pipe(), Pipe())
    process.executableURL = URL(fileURLWithPath: "/usr/bin/env")
    process.arguments = ["sha256sum"]
    process.standardInput = input
    process.standardOutput = output
    try process.run()
    try input.fileHandleForWriting.write(contentsOf: data)
    try input.fileHandleForWriting.close()
    return String(decoding: output.fileHandleForReading.readDataToEndOfFile().prefix(64), as: UTF8.self)
}

func assertClose(
    _ found: [Float], _ expected: [Float], _ accuracy: Float, file: StaticString = #filePath,
    line: UInt = #line
) {
    XCTAssertEqual(found.count, expected.count, file: file, line: line)
    for (a, b) in zip(found, expected) {
        XCTAssertEqual(a, b, accuracy: accuracy, file: file, line: line)
    }
}

func assertThrows<Result>(
    _ call: @autoclosure () throws -> Result, _ words: String,
    _ kind: HalfhashError.Kind = .badArgument, file: StaticString = #filePath, line: UInt = #line
) {
    XCTAssertThrowsError(try call(), file: file, line: line) { error in
        XCTAssertEqual((error as? HalfhashError)?.kind, kind, file: file, line: line)
        XCTAssert(error.localizedDescription.contains(words), "\(error)", file: file, line: line)
    }
}
