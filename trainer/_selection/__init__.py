"""Greedy selection of bits from a list of candidates. The inner loops are C, in native/."""
