"""Figures, the HTML report, the Bloom perspective and exports."""
