"""Figures that describe and compare layers."""

from supernet.report.figures.networks import agreement as agreement
from supernet.report.figures.networks import effects as effects
from supernet.report.figures.networks import entities as entities
from supernet.report.figures.networks import profiles as profiles
from supernet.report.figures.networks import structure as structure
