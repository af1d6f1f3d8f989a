#if canImport(CoreVideo)
import CoreVideo

extension PixelImage {
    /// Takes 8-bit planar or bi-planar YCbCr, of which it reads the Y plane, BGRA, or 8 bits of one
    /// component. The image retains the buffer, and each call locks it while it reads.
    ///
    /// - Parameter rotation: The clockwise turn that makes the image upright, in degrees.
    public init(_ buffer: CVPixelBuffer, rotation: Int = 0) throws {
        let format = try Self.format(of: CVPixelBufferGetPixelFormatType(buffer))
        let width = CVPixelBufferGetWidth(buffer)
        let height = CVPixelBufferGetHeight(buffer)
        self.init(width: width, height: height, format: format, rotation: rotation) { read in
            let status = CVPixelBufferLockBaseAddress(buffer, .readOnly)
            guard status == kCVReturnSuccess else {
                throw HalfhashError("The pixel buffer cannot be locked: Core Video gave \(status).")
            }
            defer { _ = CVPixelBufferUnlockBaseAddress(buffer, .readOnly) }
            let (start, stride) =
                CVPixelBufferIsPlanar(buffer)
                ? (
                    CVPixelBufferGetBaseAddressOfPlane(buffer, 0),
                    CVPixelBufferGetBytesPerRowOfPlane(buffer, 0)
                ) : (CVPixelBufferGetBaseAddress(buffer), CVPixelBufferGetBytesPerRow(buffer))
            guard start != nil else {
                throw HalfhashError("The pixel buffer has no memory that the CPU can read.")
            }
            try read(UnsafeRawBufferPointer(start: start, count: stride * height), stride)
        }
    }

    private static func format(of type: UInt32) throws -> Format {
        switch type {
        case kCVPixelFormatType_420YpCbCr8BiPlanarFullRange,
            kCVPixelFormatType_420YpCbCr8BiPlanarVideoRange,
            kCVPixelFormatType_422YpCbCr8BiPlanarFullRange,
            kCVPixelFormatType_422YpCbCr8BiPlanarVideoRange,
            kCVPixelFormatType_444YpCbCr8BiPlanarFullRange,
            kCVPixelFormatType_444YpCbCr8BiPlanarVideoRange,
            kCVPixelFormatType_420YpCbCr8PlanarFullRange,
            kCVPixelFormatType_420YpCbCr8Planar,
            kCVPixelFormatType_OneComponent8:
            return .grey
        case kCVPixelFormatType_32BGRA:
            return .bgra
        default:
            // Most formats are four letters, and the oldest are small numbers.
            let letters = String(decoding: withUnsafeBytes(of: type.bigEndian, Array.init), as: UTF8.self)
            throw HalfhashError(
                "The pixel buffer has format \(type >> 24 == 0 ? String(type) : letters), and 8-bit "
                    + "planar YCbCr, BGRA or one component is needed. Ask its source for "
                    + "kCVPixelFormatType_420YpCbCr8BiPlanarFullRange.")
        }
    }
}
#endif
