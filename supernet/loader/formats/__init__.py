"""One module a format. Each reads a file into a `Table` or a `Network`, and checks no value."""
