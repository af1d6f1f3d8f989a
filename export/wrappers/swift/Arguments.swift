import CRuntime

/// The types that a row's features may have: `UInt8`, `Int8`, `Int16` and `Float`.
public protocol FeatureValue {}
extension UInt8: FeatureValue {}
extension Int8: FeatureValue {}
extension Int16: FeatureValue {}
extension Float: FeatureValue {}

func runtimeType(of value: FeatureValue.Type) throws -> halfhash_type {
    switch value {
    case is UInt8.Type: return HALFHASH_TYPE_U8
    case is Int8.Type: return HALFHASH_TYPE_I8
    case is Int16.Type: return HALFHASH_TYPE_I16
    case is Float.Type: return HALFHASH_TYPE_F32
    default: throw HalfhashError("Rows hold UInt8, Int8, Int16 or Float, not \(value).")
    }
}

/// Copies the values only if they do not lie together already.
func withBytes<Values: Collection, Result>(
    of values: Values, _ body: (UnsafeRawBufferPointer) throws -> Result
) rethrows -> Result {
    try values.withContiguousStorageIfAvailable { try body(UnsafeRawBufferPointer($0)) }
        ?? Array(values).withUnsafeBytes(body)
}

func int32(_ number: Int, _ name: String) throws -> Int32 {
    guard let narrow = Int32(exactly: number) else {
        throw HalfhashError("\(name) is \(number), which does not fit 32 bits.")
    }
    return narrow
}

/// The runtime takes -1 for a list that was left out.
func idCount(_ ids: [Int64]?) throws -> Int32 {
    try int32(ids?.count ?? -1, "The number of ids")
}
