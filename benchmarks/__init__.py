"""The measurements behind the manual's figures. docs/benchmarks.md says how to run them."""
