"""One module for each subcommand. Slow imports wait until the command runs."""
