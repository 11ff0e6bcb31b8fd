"""The data behind the report's network view, which assets/network-*.js draws."""
