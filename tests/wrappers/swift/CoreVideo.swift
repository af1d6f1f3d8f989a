// A stand-in for the little of Apple's Core Video that the library calls, for systems without it.
// Asking for an address while the buffer is unlocked gives nil.

public typealias CVReturn = Int32
public let kCVReturnSuccess: CVReturn = 0

public struct CVPixelBufferLockFlags: OptionSet, Sendable {
    public let rawValue: UInt64
    public init(rawValue: UInt64) { self.rawValue = rawValue }
    public static let readOnly = Self(rawValue: 1)
}

public func fourLetters(_ text: String) -> UInt32 { text.utf8.reduce(0) { $0 << 8 | UInt32($1) } }

public let kCVPixelFormatType_420YpCbCr8BiPlanarFullRange = fourLetters("420f")
public let kCVPixelFormatType_420YpCbCr8BiPlanarVideoRange = fourLetters("420v")
public let kCVPixelFormatType_422YpCbCr8BiPlanarFullRange = fourLetters("422f")
public let kCVPixelFormatType_422YpCbCr8BiPlanarVideoRange = fourLetters("422v")
public let kCVPixelFormatType_444YpCbCr8BiPlanarFullRange = fourLetters("444f")
public let kCVPixelFormatType_444YpCbCr8BiPlanarVideoRange = fourLetters("444v")
public let kCVPixelFormatType_420YpCbCr8PlanarFullRange = fourLetters("f420")
public let kCVPixelFormatType_420YpCbCr8Planar = fourLetters("y420")
public let kCVPixelFormatType_OneComponent8 = fourLetters("L008")
public let kCVPixelFormatType_32BGRA = fourLetters("BGRA")

public final class CVPixelBuffer {
    let format: UInt32, width: Int, height: Int, stride: Int, isPlanar: Bool
    let memory: UnsafeMutableRawPointer
    /// A planar buffer's base address is that of a header, and its first plane follows.
    var headerSize: Int { isPlanar ? 64 : 0 }
    public var locks: [CVPixelBufferLockFlags] = []
    public var lockStatus = kCVReturnSuccess

    public init(format: UInt32, width: Int, height: Int, stride: Int, isPlanar: Bool, pixels: [UInt8]) {
        (self.format, self.width, self.height) = (format, width, height)
        (self.stride, self.isPlanar) = (stride, isPlanar)
        memory = .allocate(byteCount: 64 + pixels.count, alignment: 64)
        (memory + headerSize).copyMemory(from: pixels, byteCount: pixels.count)
    }

    deinit { memory.deallocate() }
}

public func CVPixelBufferGetPixelFormatType(_ buffer: CVPixelBuffer) -> UInt32 { buffer.format }
public func CVPixelBufferGetWidth(_ buffer: CVPixelBuffer) -> Int { buffer.width }
public func CVPixelBufferGetHeight(_ buffer: CVPixelBuffer) -> Int { buffer.height }
public func CVPixelBufferIsPlanar(_ buffer: CVPixelBuffer) -> Bool { buffer.isPlanar }

public func CVPixelBufferGetBytesPerRow(_ buffer: CVPixelBuffer) -> Int {
    buffer.isPlanar ? buffer.stride * 3 / 2 : buffer.stride
}

public func CVPixelBufferGetBytesPerRowOfPlane(_ buffer: CVPixelBuffer, _ plane: Int) -> Int {
    buffer.isPlanar && plane == 0 ? buffer.stride : 0
}

public func CVPixelBufferGetBaseAddress(_ buffer: CVPixelBuffer) -> UnsafeMutableRawPointer? {
    buffer.locks.isEmpty ? nil : buffer.memory
}

public func CVPixelBufferGetBaseAddressOfPlane(
    _ buffer: CVPixelBuffer, _ plane: Int
) -> UnsafeMutableRawPointer? {
    buffer.isPlanar && plane == 0 ? CVPixelBufferGetBaseAddress(buffer)?.advanced(by: buffer.headerSize) : nil
}

public func CVPixelBufferLockBaseAddress(
    _ buffer: CVPixelBuffer, _ flags: CVPixelBufferLockFlags
) -> CVReturn {
    if buffer.lockStatus == kCVReturnSuccess { buffer.locks.append(flags) }
    return buffer.lockStatus
}

public func CVPixelBufferUnlockBaseAddress(
    _ buffer: CVPixelBuffer, _ flags: CVPixelBufferLockFlags
) -> CVReturn {
    precondition(buffer.locks.popLast() == flags, "An unlock must have the flags of its lock.")
    return kCVReturnSuccess
}
