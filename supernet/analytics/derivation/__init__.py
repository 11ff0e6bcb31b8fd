"""Layers made from other layers and from behaviour."""
