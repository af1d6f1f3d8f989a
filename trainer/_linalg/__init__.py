"""The linear algebra that the projection and kernel methods share."""
