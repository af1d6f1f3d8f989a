"""The measurements behind the manual's figures. docs/benchmarks/README.md says how to run them."""
