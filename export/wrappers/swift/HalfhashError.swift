import Foundation

/// What the library throws. The message says what was found and what was needed.
public struct HalfhashError: LocalizedError, CustomStringConvertible, Sendable {
    public enum Kind: Sendable {
        case badArgument
        /// The file is damaged, of another kind, or from a later release.
        case badFile
        case outOfMemory
    }

    public let kind: Kind
    public let message: String

    public var description: String { message }
    public var errorDescription: String? { message }

    init(_ message: String, kind: Kind = .badArgument) {
        self.kind = kind
        self.message = message
    }
}
