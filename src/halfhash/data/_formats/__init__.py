"""One reader for each file format. `halfhash.data._read` chooses among them by extension."""
