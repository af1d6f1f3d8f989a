"""Labelled SIFT descriptors for training. A track is one scene point seen in several images."""
