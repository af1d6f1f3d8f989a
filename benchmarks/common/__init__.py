"""What several benchmarks use: data sets, peers, hardware limits and Markdown output."""
