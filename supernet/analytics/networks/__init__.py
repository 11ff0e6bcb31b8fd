"""Describing and comparing evidence networks."""
