"""The camera demo: a static page in page/, the pictures that it offers, and its server."""
