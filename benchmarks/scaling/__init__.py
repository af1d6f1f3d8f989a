"""How time and memory change with the method and the size of the input."""
