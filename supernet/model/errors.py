"""The errors that supernet raises."""

import difflib
from collections.abc import Iterable


class SupernetError(Exception):
    """The root of every error that supernet raises on purpose."""


class InputError(SupernetError, ValueError):
    """A mistake in a file, an option or a call. The message says where, what was found and what to do."""


def unknown(kind: str, name: str, known: Iterable[str]) -> InputError:
    """The error for a name that is not among the known ones.

    >>> unknown("layer", "lunhc", ["work", "lunch"])
    InputError('There is no layer "lunhc". Did you mean "lunch"? Known: lunch, work.')
    """
    names = sorted(known)
    folded = {known_name.casefold(): known_name for known_name in names}
    nearest = difflib.get_close_matches(name.casefold(), folded, n=1)
    hint = f' Did you mean "{folded[nearest[0]]}"?' if nearest else ""
    return InputError(f'There is no {kind} "{name}".{hint} Known: {listing(names, 30) or "none"}.')


def listing(names: Iterable[object], most: int = 5) -> str:
    """The first few names, and how many more there are.

    >>> listing("abcd", 2)
    'a, b and 2 more'
    """
    texts = [str(name) for name in names]
    return ", ".join(texts[:most]) + (f" and {len(texts) - most:,} more" if len(texts) > most else "")
