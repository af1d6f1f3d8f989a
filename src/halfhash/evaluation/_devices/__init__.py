"""Results of the timing harness, from a real device or from QEMU."""
