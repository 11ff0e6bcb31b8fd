"""Figures that describe and compare layers."""

from supernet.report.figures.networks import agreement as agreement
from supernet.report.figures.networks import structure as structure
