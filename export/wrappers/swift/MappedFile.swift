import Foundation

/// A file's bytes at one address. Data promises neither to map a file nor to keep an address.
final class MappedFile {
    let start: UnsafeMutableRawPointer?
    let size: Int

    init(_ url: URL) throws {
        guard url.isFileURL else {
            throw HalfhashError("\(url) is not a file's URL. Make one with URL(fileURLWithPath:).")
        }
        let file = try FileHandle(forReadingFrom: url)
        defer { file.closeFile() }
        let size = Int(clamping: lseek(file.fileDescriptor, 0, SEEK_END))
        let start = size == 0 ? nil : mmap(nil, size, PROT_READ, MAP_PRIVATE, file.fileDescriptor, 0)
        guard start != MAP_FAILED else {
            let reason = String(cString: strerror(errno))
            throw HalfhashError("\(url.path) cannot be mapped as a file: \(reason).", kind: .badFile)
        }
        self.start = start
        self.size = size
    }

    deinit {
        if start != nil { munmap(start, size) }
    }
}
