"""What the gallery finds, what it must not find, and how long it takes."""
