"""Generated data with planted communities, for trying supernet out and for timing it."""
