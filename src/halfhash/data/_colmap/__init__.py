"""Match all pairs of a scene's images, and write the matches for COLMAP."""
