// swift-tools-version:6.0
import PackageDescription

let package = Package(
    name: "library",
    dependencies: [.package(path: "../posters")],
    targets: [
        .testTarget(
            name: "LibraryTests",
            dependencies: [.product(name: "HalfhashPosters", package: "posters")], path: "Tests")
    ]
)
