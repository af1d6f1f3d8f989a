import HalfhashPosters
import XCTest

final class LifetimeTests: XCTestCase {
    func testTasksShareOneModelAndOneIndex() async throws {
        let one = vectors.encode.first { $0.type == "float32" }!
        let model = try Model(data: golden(one.model))
        let index = try Index(model: model)
        try await withThrowingTaskGroup(of: Void.self) { group in
            for task in 0..<4 {
                group.addTask {
                    let row = one.rows.dropFirst(task * model.featureCount).prefix(model.featureCount)
                    let code = Array(bytes(one.codes).dropFirst(task * model.codeSize).prefix(model.codeSize))
                    for _ in 0..<500 {
                        XCTAssertEqual(try model.encode(row), code)
                        let added = try index.add(row)
                        XCTAssertEqual(try index.search(row, allowed: added)[0].map(\.id), added)
                    }
                }
            }
            try await group.waitForAll()
        }
        XCTAssertEqual(index.count, 2000)
    }

    #if os(Linux)
    func testTheResourceIsMappedUntilItsGalleryGoes() throws {
        func isMapped() throws -> Bool { try process("maps").contains("embedded.hhg") }
        var gallery: Gallery? = try Gallery.embedded()
        let model = try gallery!.model
        XCTAssert(try withExtendedLifetime(gallery, isMapped))
        gallery = nil
        XCTAssertFalse(try isMapped())
        XCTAssertFalse(try model.extract(PixelImage(vectors.find[0].image)).codes.isEmpty)
    }

    func testObjectsFreeThemselvesEvenIfTheyFailToOpen() throws {
        func residentBytes() throws -> Int {
            Int(try process("statm").split(separator: " ")[1])! * Int(getpagesize())
        }
        let file = try golden("pictures.hhg")
        let before = try residentBytes()
        for _ in 0..<500 {
            _ = try Gallery(data: file)
            XCTAssertThrowsError(try Gallery(data: file.dropLast()))
        }
        XCTAssertLessThan(try residentBytes() - before, 100 * file.count)
    }

    private func process(_ name: String) throws -> String {
        // Foundation trusts a file's size, which these give as 0.
        let file = try XCTUnwrap(fopen("/proc/self/\(name)", "r"))
        defer { fclose(file) }
        let bytes = AnyIterator { UInt8(exactly: fgetc(file)) }
        return String(decoding: Array(bytes), as: UTF8.self)
    }
    #endif
}
