"""Recommending groups, interests and friends, and testing that it works."""
