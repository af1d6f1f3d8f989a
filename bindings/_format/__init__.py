"""The contents of a model, and their bytes in a .hhm file (docs/reference/formats.md)."""
