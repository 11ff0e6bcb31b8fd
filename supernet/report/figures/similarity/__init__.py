"""Figures of similarities and of the supernetwork."""

from supernet.report.figures.similarity import scores as scores
