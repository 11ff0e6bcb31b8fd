"""The private Neo4j server that lives in a folder."""

import logging
import math
import os
import re
import secrets
import socket
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import filelock
import psutil

from supernet.model.errors import InputError, SupernetError
from supernet.model.options import Positive, check
from supernet.model.progress import progress
from supernet.store.distribution import Distribution, environment, last_lines

log = logging.getLogger("supernet")

USERNAME = DATABASE = "neo4j"
START_SECONDS = 600
STOP_SECONDS = 120

_MARKER = "supernet.txt"
_SETTINGS = {
    "server.default_listen_address": "127.0.0.1",
    "server.http.enabled": "false",
    "dbms.usage_report.enabled": "false",
    "client.allow_telemetry": "false",
    "server.directories.import": "import",
    # With its logs inside it, one rename puts an imported or restored store in place.
    "server.directories.transaction.logs.root": "databases",
    "db.tx_log.preallocate": "false",
    "db.tx_log.rotation.retention_policy": "keep_none",
    "db.checkpoint.iops.limit": "-1",
}


class LocalServer:
    """A Neo4j Community server on a loopback port, whose data, settings and password are in `folder`."""

    def __init__(self, folder: str | os.PathLike[str], distribution: Distribution | None = None) -> None:
        self.folder = Path(folder).expanduser().resolve()
        self.distribution = distribution or Distribution()
        self._lock = filelock.FileLock(self.folder / "supernet.lock")

    @property
    def exists(self) -> bool:
        return (self.folder / "password").exists()

    @property
    def password(self) -> str:
        return (self.folder / "password").read_text(encoding="utf-8").strip()

    @property
    def port(self) -> int:
        """The port of the last start; 0 before the first."""
        with suppress(FileNotFoundError):
            settings = (self.folder / "conf" / "neo4j.conf").read_text(encoding="utf-8")
            if found := re.search(r"^server.bolt.listen_address=.*:(\d+)$", settings, re.MULTILINE):
                return int(found[1])
        return 0

    @property
    def uri(self) -> str:
        return f"bolt://127.0.0.1:{self.port}"

    def process(self) -> psutil.Process | None:
        """The running server. It is known by its class and its working folder, never by a stored id."""
        for process in psutil.process_iter():
            with suppress(psutil.Error, OSError):
                if self.distribution.main_class in process.cmdline() and self.folder.samefile(process.cwd()):
                    return process
        return None

    def start(self) -> None:
        """Make sure that the server runs and takes connections."""
        with self.locked():
            process = self.process()
            if process and f"--home-dir={self.folder}" not in process.cmdline():
                self.stop()  # the folder was moved under it
                process = None
            launched = process is None
            self._await(process or self._launch())
        if launched:
            log.info("Neo4j runs at %s from %s, and stays up until `supernet db stop`.", self.uri, self.folder)

    def stop(self) -> bool:
        """Stop the server; False if none ran."""
        if not self.exists:
            return False
        with self.locked():
            process = self.process()
            if process is None:
                return False
            with suppress(psutil.NoSuchProcess):
                process.terminate()
            deadline = time.monotonic() + STOP_SECONDS
            while _alive(process):
                if time.monotonic() > deadline:  # as on a full disk, where it retries its last checkpoint for ever
                    log.info("Neo4j did not stop, and is killed. It recovers from its log at the next start.")
                    with suppress(psutil.NoSuchProcess):
                        process.kill()
                    deadline = math.inf
                time.sleep(0.05)
            return True

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keep other processes from starting or stopping the server."""
        occupied = self.folder.is_file() or (self.folder.is_dir() and any(self.folder.iterdir()))
        if not (self.folder / _MARKER).exists():
            if occupied:
                raise InputError(f"{self.folder} is no supernet database. Name a new or empty folder.")
            self.folder.mkdir(parents=True, exist_ok=True)
            (self.folder / _MARKER).write_text("A supernet database. See `supernet db --help`.\n")
            (self.folder / ".gitignore").write_text("*\n")
        with self._lock:
            yield

    def configure(self, home: Path, port: int = 0) -> None:
        """Write the settings into a home folder: the server's own, or one in which a store is prepared."""
        settings = {
            **_SETTINGS,
            **self.distribution.settings,
            "server.bolt.listen_address": f"127.0.0.1:{port}",
            "server.bolt.advertised_address": f"127.0.0.1:{port}",
            "server.memory.pagecache.size": f"{memory_megabytes() - heap_megabytes()}m",
        }
        for name in ("conf", "logs", "import", "data/databases"):
            (home / name).mkdir(parents=True, exist_ok=True)
        lines = ["# Written anew at every start.", *(f"{name}={value}" for name, value in settings.items())]
        (home / "conf" / "neo4j.conf").write_text("\n".join(lines) + "\n", encoding="utf-8")

    def _launch(self) -> psutil.Process:
        self.folder.chmod(0o700)
        self.distribution.fetch()
        self.configure(self.folder, _free_port(self.port))
        if not self.exists:
            self._set_password()
        arguments = f"--home-dir={self.folder}", f"--config-dir={self.folder / 'conf'}", "--console-mode"
        with (self.folder / "logs" / "console.log").open("wb") as output:
            return psutil.Popen(
                [*self.distribution.java(heap_megabytes()), self.distribution.main_class, *arguments],
                cwd=self.folder,
                env=environment(self.folder),
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=subprocess.STDOUT,
                start_new_session=True,
                creationflags=getattr(subprocess, "DETACHED_PROCESS", 0),
            )

    def _set_password(self) -> None:
        if (self.folder / "data" / "databases" / "system").exists():
            raise SupernetError(f"{self.folder / 'password'} is missing. Put it back from a copy of the folder.")
        draft = self.folder / "password.new"
        draft.touch(mode=0o600)
        if not draft.stat().st_size:  # else an interrupted start may already have set this one
            draft.write_text(secrets.token_hex(20), encoding="utf-8")
        self.distribution.admin(self.folder, ["dbms", "set-initial-password", draft.read_text(encoding="utf-8")])
        draft.replace(self.folder / "password")

    def _await(self, process: psutil.Process) -> None:
        console = self.folder / "logs" / "console.log"
        deadline = time.monotonic() + START_SECONDS
        with progress("Starting Neo4j") as advance:
            while " Started." not in (output := console.read_text(encoding="utf-8", errors="replace")):
                if not _alive(process) or time.monotonic() > deadline:
                    raise SupernetError(f"Neo4j did not start. The end of {console}:\n{last_lines(output)}")
                time.sleep(0.05)
                advance(0)


def memory_megabytes() -> int:
    """Heap and page cache together: SUPERNET_DB_MEMORY GiB, or a third of the machine's, 7 GiB at most."""
    if wanted := os.environ.get("SUPERNET_DB_MEMORY"):
        return max(512, int(check("SUPERNET_DB_MEMORY", wanted, Positive) * 1024))
    return min(7 * 1024, psutil.virtual_memory().total // 3 // 2**20)


def heap_megabytes() -> int:
    return min(2048, memory_megabytes() * 2 // 3)


def _alive(process: psutil.Process) -> bool:
    with suppress(psutil.NoSuchProcess):
        # The first thread of a killed process is a zombie while the others still hold its files.
        return process.is_running() and (process.status() != psutil.STATUS_ZOMBIE or process.num_threads() > 1)
    return False


def _free_port(preferred: int) -> int:
    """The same port as last time if it is free, so that other clients' settings stay right."""
    with suppress(OSError), socket.create_server(("127.0.0.1", preferred)) as listener:
        return listener.getsockname()[1]
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]
