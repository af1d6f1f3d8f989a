"""The index's recall, speed and growth, beside FAISS and USearch."""
