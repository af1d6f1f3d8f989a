// These make their buffers with the stand-in, which Apple's systems do not get.
#if !canImport(Darwin)
import CoreVideo
import HalfhashPosters
import XCTest

final class PixelBufferTests: XCTestCase {
    private func buffer(_ format: UInt32, _ image: Vectors.Image, isPlanar: Bool = true) -> CVPixelBuffer {
        CVPixelBuffer(
            format: format, width: image.width, height: image.height, stride: image.stride,
            isPlanar: isPlanar, pixels: Array(vectors.frame))
    }

    func testEveryFormatGivesPythonsCodesAndIsUnlockedAfterwards() throws {
        let model = try Model(data: golden("pixels.hhm"))
        let planar = ["420f", "420v", "422f", "422v", "444f", "444v", "f420", "y420"]
        for (number, format) in (planar + ["L008", "BGRA"]).enumerated() {
            let cases = vectors.extract.filter { $0.image.format == (format == "BGRA" ? "bgra" : "grey") }
            let one = cases[number % cases.count]
            let buffer = buffer(fourLetters(format), one.image, isPlanar: planar.contains(format))
            let image = try PixelImage(buffer, rotation: one.image.rotation)
            XCTAssertEqual(try model.extract(image, keypointCount: one.nKeypoints).codes, bytes(one.codes))
            XCTAssertEqual(buffer.locks, [])
        }
    }

    func testFailuresThrowAndLeaveNoLock() throws {
        let (gallery, image) = (try Gallery.embedded(), vectors.find[0].image)
        assertThrows(try PixelImage(buffer(fourLetters("x420"), image)), "format x420")
        assertThrows(try PixelImage(buffer(32, image)), "format 32")
        let sound = buffer(fourLetters("420f"), image)
        assertThrows(try gallery.find(PixelImage(sound, rotation: 1)), "rotation")
        XCTAssertEqual(sound.locks, [])
        sound.lockStatus = -6660
        assertThrows(try gallery.find(PixelImage(sound)), "-6660")
    }
}
#endif
