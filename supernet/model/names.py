"""The names of results, which become file names and the prefixes of properties."""

import re

from supernet.model.errors import InputError


def check_result_name(name: str) -> str:
    if not re.fullmatch(r"[^\W\d_][\w-]{0,59}", name):
        raise InputError(f'"{name}" cannot name a result. Start with a letter; use letters, digits, - and _.')
    return name
