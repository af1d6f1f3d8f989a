"""The compiled runtime: how it is built, which kernels it runs, and the handle of an encoder."""
