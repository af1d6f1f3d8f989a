import CRuntime

extension Gallery {
    /// A picture that was found. A matrix is 9 values, row by row.
    public struct Sighting: Hashable, Sendable {
        public let name: String
        /// The number of matches that agree with the homography.
        public let inliers: Int
        /// In the frame's pixels, clockwise from the picture's top left.
        public let corners: [SIMD2<Float>]
        /// From the picture's pixels to the frame's.
        public let homography: [Float]
        /// The picture's size in pixels.
        public let width: Int
        public let height: Int

        /// - Parameters:
        ///   - cameraMatrix: `[fx, 0, cx, 0, fy, cy, 0, 0, 1]`, in the upright frame's pixels.
        ///   - realWidth: The picture's width, in the unit that the translation should have.
        public func pose(cameraMatrix: [Float], width realWidth: Float) throws -> Pose {
            var rotation = [Float](repeating: 0, count: 9)
            var translation = [Float](repeating: 0, count: 3)
            guard cameraMatrix.count == 9,
                halfhash_pose(
                    homography, width, height, cameraMatrix, realWidth, &rotation, &translation)
                    == HALFHASH_OK.rawValue
            else {
                throw HalfhashError(
                    "There is no pose for the camera matrix \(cameraMatrix) and the width "
                        + "\(realWidth). It needs [fx, 0, cx, 0, fy, cy, 0, 0, 1], with fx, fy "
                        + "and the width above 0.")
            }
            return Pose(rotation: rotation, translation: SIMD3(translation))
        }
    }

    /// The camera has the picture's point p at `rotation * p + translation`. The picture's origin is
    /// its centre. Its axes, like the camera's, run to the right, down, and away from the viewer.
    public struct Pose: Hashable, Sendable {
        public let rotation: [Float]
        public let translation: SIMD3<Float>
    }
}
