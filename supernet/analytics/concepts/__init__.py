"""Biclusters, triclusters and the tags of groups."""
