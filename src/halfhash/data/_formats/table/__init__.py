"""Text tables such as CSV, whose encoding, separator and header are detected."""
