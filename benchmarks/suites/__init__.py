"""pytest-benchmark suites, which time halfhash and its peers in the same run."""
