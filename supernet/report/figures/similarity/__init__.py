"""Figures of similarities and of the supernetwork."""

from supernet.report.figures.similarity import scores as scores
from supernet.report.figures.similarity import supernetwork as supernetwork
