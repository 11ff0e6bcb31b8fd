"""Finding communities, and rating them against the evidence."""
