"""Cross-compile the runtime and the timing harness for a target."""
