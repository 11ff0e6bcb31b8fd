"""Compare, cluster and explain the many networks of a social site, on Neo4j."""

import lazy_loader

# The public names are listed in __init__.pyi, and each is imported at its first use.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
