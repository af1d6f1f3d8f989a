import CRuntime
import Foundation

/// A picture or a camera frame. It refers to its pixels, and does not copy them.
public struct PixelImage {
    public enum Format: Sendable {
        /// Also the Y plane of NV12, I420 and the like.
        case grey
        case rgb, bgr, rgba, bgra, yuyv, rgb565LE, rgb565BE
    }

    /// Calls its argument with the pixels and their stride, which hold only for that call.
    typealias Access = ((UnsafeRawBufferPointer, Int) throws -> Void) throws -> Void

    let width: Int
    let height: Int
    let format: Format
    let rotation: Int
    let access: Access
}

extension PixelImage {
    /// - Parameters:
    ///   - pixels: `[UInt8]`, `Data`, or an `UnsafeRawBufferPointer` whose memory outlives the image.
    ///   - stride: The bytes from one row to the next, if rows have a gap between them.
    ///   - rotation: The clockwise turn that makes the image upright: 0, 90, 180 or 270 degrees.
    ///     Results are in the pixels of the upright image.
    public init<Pixels: ContiguousBytes>(
        _ pixels: Pixels, width: Int, height: Int, stride: Int? = nil, format: Format = .grey,
        rotation: Int = 0
    ) {
        self.init(width: width, height: height, format: format, rotation: rotation) { read in
            try pixels.withUnsafeBytes { try read($0, stride ?? 0) }
        }
    }

    private var runtimeFormat: halfhash_format {
        switch format {
        case .grey: return HALFHASH_FORMAT_GREY
        case .rgb: return HALFHASH_FORMAT_RGB
        case .bgr: return HALFHASH_FORMAT_BGR
        case .rgba: return HALFHASH_FORMAT_RGBA
        case .bgra: return HALFHASH_FORMAT_BGRA
        case .yuyv: return HALFHASH_FORMAT_YUYV
        case .rgb565LE: return HALFHASH_FORMAT_RGB565_LE
        case .rgb565BE: return HALFHASH_FORMAT_RGB565_BE
        }
    }

    /// Makes one of the object's calls that take an image.
    func give(to object: Object, call: () -> Int32) throws {
        try access { pixels, stride in
            try object.check(
                halfhash_object_set_image(
                    object.pointer, pixels.baseAddress, pixels.count, int32(width, "The width"),
                    int32(height, "The height"), int32(stride, "The stride"),
                    Int32(runtimeFormat.rawValue), int32(rotation, "The rotation")))
            try object.check(call())
        }
    }
}
