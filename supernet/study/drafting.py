"""A first study file for a folder of data."""

import os
import textwrap
from pathlib import Path

import tomli_w

from supernet.loader.draft import Draft
from supernet.study.file import standard_analyses


def study_text(draft: Draft, folder: Path, study: Path) -> str:
    """The draft as the study file `study`, with each guess explained above it."""
    prefix = Path(os.path.relpath(folder.resolve(), study.resolve().parent))
    blocks = [tomli_w.dumps(dict.fromkeys(("name", "title"), folder.resolve().name))]
    for guess in draft.guesses:
        keys = tomli_w.dumps({"file": (prefix / guess.file).as_posix(), **guess.options})
        blocks.append(f"{_comment(guess.reason)}[[load.{guess.kind.replace('_', '-')}]]\n{keys}")
    if draft.passed_over:
        blocks.append("".join(_comment(f"Passed over {file}: {why}") for file, why in draft.passed_over.items()))
    names = ", ".join(dict.fromkeys(task.command.name for task in standard_analyses()))
    blocks.append(
        _comment(
            f"With no analysis named, these run as far as the data allows: {names}. To choose, add a table for each:"
        )
        + "# [correlate]\n# n_resamples = 9999\n"
    )
    return "\n".join(blocks)


def _comment(text: str) -> str:
    printable = "".join(character if character.isprintable() else " " for character in text)
    return "".join(f"# {line}\n" for line in textwrap.wrap(printable, 100))
