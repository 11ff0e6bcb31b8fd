"""The writers behind `export`."""
