// swift-tools-version:6.0
import PackageDescription

// One package has the name of a type, and one that of a keyword.
let modules = [
    "sift": "HalfhashSift", "front_camera": "HalfhashFrontCamera", "posters": "HalfhashPosters",
    "Index": "HalfhashIndex", "default": "HalfhashDefault",
]

let package = Package(
    name: "app",
    dependencies: modules.keys.sorted().map { .package(path: "../\($0)") },
    targets: [
        .executableTarget(
            name: "app",
            dependencies: modules.sorted(by: <).map { .product(name: $1, package: $0) } + [
                .product(name: "sift", package: "sift"),
                .product(name: "front_camera", package: "front_camera"),
            ], path: "Sources")
    ]
)
