"""The study file, and running one from load to report."""
