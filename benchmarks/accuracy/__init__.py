"""Scripts that print the accuracy tables of the manual."""
