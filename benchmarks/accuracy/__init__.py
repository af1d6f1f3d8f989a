"""Scripts that print the accuracy tables of docs/methods.md and docs/evaluation.md."""
