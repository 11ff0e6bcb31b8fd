"""`python -m supernet`."""

import sys

from supernet.cli.main import main

if __name__ == "__main__":
    sys.exit(main())
