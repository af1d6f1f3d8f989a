"""The tables and the plot of docs/benchmarks/codes.md."""
