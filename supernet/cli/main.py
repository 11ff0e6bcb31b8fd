"""The `supernet` command."""

import errno
import importlib
import logging
import os
import sys
import warnings
from collections.abc import Sequence

import click

from supernet.cli.parameters import LazyGroup
from supernet.model.errors import InputError, SupernetError
from supernet.study.commands import ANALYSES

_SECTIONS = {
    "Studies": {"demo": "studies", "init": "studies", "run": "studies", "report": "studies"},
    "Data": {"load": "data", "derive": "data", "layers": "data", "drop": "data", "generate": "data"},
    "Analyses": dict.fromkeys(ANALYSES, "analyses"),
    "The graph": dict.fromkeys(("query", "results", "network", "export", "bloom"), "graph") | {"db": "server"},
}
_WRONG_PATHS = FileNotFoundError, FileExistsError, IsADirectoryError, NotADirectoryError, PermissionError
_MODULES = {name: module for commands in _SECTIONS.values() for name, module in commands.items()}


class _Supernet(LazyGroup):
    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for heading, names in _SECTIONS.items():
            with formatter.section(heading):
                formatter.write_dl([(name, _command(name).get_short_help_str(200)) for name in names])


def _command(name: str) -> click.Command:
    module = importlib.import_module(f"supernet.cli.{_MODULES[name]}")
    return module.analysis_command(ANALYSES[name]) if name in ANALYSES else getattr(module, name)


cli = click.version_option(package_name="supernet", message="supernet %(version)s")(
    _Supernet(
        "supernet",
        _MODULES,
        _command,
        help="Compare, cluster and explain the many networks of a social site, on Neo4j. Start with `supernet demo`.",
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
    )
)


class _Notes(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        from supernet.cli.printing import note

        note(record.getMessage())


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command. The exit status is 0, 2 for a mistake in input or usage, and 1 for anything else."""
    log, handler = logging.getLogger("supernet"), _Notes()
    log.setLevel(logging.INFO)
    log.addHandler(handler)
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: log.warning("%s", message)
            return cli.main(arguments, "supernet", standalone_mode=False) or 0
    except click.ClickException as error:
        error.show()
        return error.exit_code
    except click.Abort:
        log.error("Interrupted. If a write was under way, run the command again to finish it.")
    except SupernetError as error:
        log.error("Error: %s", error)
        return 2 if isinstance(error, InputError) else 1
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except OSError as error:
        advice = " Free some space, and run the command again." * (error.errno == errno.ENOSPC)
        log.error("Error: %s.%s", f"{error.filename}: {error.strerror}" if error.filename else error, advice)
        return 2 if isinstance(error, _WRONG_PATHS) else 1
    finally:
        log.removeHandler(handler)
    return 1
