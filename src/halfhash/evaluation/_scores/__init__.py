"""The quality of codes, in retrieval and in keypoint matching."""
