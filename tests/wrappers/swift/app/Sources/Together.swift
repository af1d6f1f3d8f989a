// Two packages in one file, beside other types named Model and Index.
import HalfhashPosters
import HalfhashSift

private struct Model {
    let sift: HalfhashSift.Model
    let gallery: HalfhashPosters.Gallery
}

private struct Shelf: RandomAccessCollection {
    typealias Index = Int
    let codes: HalfhashSift.Index
    var startIndex: Int { 0 }
    var endIndex: Int { codes.count }
    subscript(position: Index) -> Int { position }
}

func useTogether(rows: [UInt8], pixels: [UInt8]) throws {
    let model = Model(sift: try .embedded(), gallery: try .embedded())
    let shelf = Shelf(codes: try .init(model: model.sift))
    try shelf.codes.add(rows)
    print(shelf.count, try model.gallery.find(.init(pixels, width: 400, height: 240)).count)
}
