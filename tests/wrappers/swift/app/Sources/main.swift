// Readme*.swift, which run.py makes of the packages' own lines, define the `readme` functions.
import Foundation

func input(_ name: String) throws -> [UInt8] { Array(try Data(contentsOf: URL(fileURLWithPath: name))) }

let frame = try input("frame.bin")
let rows = try input("rows.bin")
try readme_sift(rows: rows, known: input("known_rows.bin"))
try readme_front_camera(pixels: frame, width: 400, height: 240, stride: 400, known: input("known_frame.bin"))
try readme_posters(pixels: frame, width: 400, height: 240, stride: 400)
try readme_Index(row: input("row.bin"))
try readme_default(code: input("code.bin"))
try useTogether(rows: rows, pixels: frame)

let coder = Coder()
print(coder.match(coder.encode(rows), try input("known_rows.bin")).map { [$0.query, $0.index, $0.distance] })
