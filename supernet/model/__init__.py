"""Layers, incidences and results: sparse matrices with string ids, and what every analysis shares."""
