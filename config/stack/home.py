"""MUNSHI_HOME: the folder that holds an embedded stack's data, secrets and logs."""

import fcntl
import json
import os
import secrets
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from config import variables
from tenants.errors import MunshiError

SECRET_BYTES = 40
# A command that asks whether the stack is running holds the lock for an instant, so a start waits that out.
LOCK_PATIENCE_SECONDS = 1.0


def open_private(path: str, flags: int) -> int:
    """An `opener` for files that only their owner may read."""
    return os.open(path, flags, 0o600)


def write_private(path: Path, text: str) -> None:
    """Replace the file whole, so that neither a reader nor a power cut finds half of it."""
    draft = path.with_name(f"{path.name}.new")
    with open(draft, "w", opener=open_private) as file:
        file.write(text)
        file.flush()
        os.fsync(file.fileno())
    draft.replace(path)


def _try_lock(file: IO[str], kind: int) -> bool:
    try:
        fcntl.flock(file, kind | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


@dataclass(frozen=True)
class Home:
    path: Path

    @classmethod
    def from_environment(cls) -> "Home":
        return cls(Path(variables.text("MUNSHI_HOME")).expanduser().resolve())

    @property
    def lock_file(self) -> Path:
        return self.path / "stack.lock"

    @property
    def settings_file(self) -> Path:
        return self.path / "stack.json"

    @property
    def processes_file(self) -> Path:
        return self.path / "processes.json"

    @property
    def embedding_model_file(self) -> Path:
        return self.path / "embedding-model"

    def log_file(self, name: str) -> Path:
        return self.path / "logs" / f"{name}.log"

    def secret(self, name: str, size: int = SECRET_BYTES) -> str:
        """Generated when first asked for, and the same ever after."""
        file = self.path / "secrets.json"
        kept: dict[str, str] = json.loads(file.read_text()) if file.exists() else {}
        if name not in kept:
            kept[name] = secrets.token_hex(size)
            write_private(file, json.dumps(kept, indent=2))
        return kept[name]

    @contextmanager
    def claim(self) -> Iterator[None]:
        """Be the only stack in this folder. The system frees the lock however this process ends."""
        try:
            self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
            (self.path / "logs").mkdir(mode=0o700, exist_ok=True)
            lock = open(self.lock_file, "a", opener=open_private)  # noqa: SIM115
        except OSError as error:
            raise MunshiError(
                f"cannot keep data in {self.path}: {error.strerror}. Set MUNSHI_HOME to a folder you can write to."
            ) from None
        with lock:
            deadline = time.monotonic() + LOCK_PATIENCE_SECONDS
            while not _try_lock(lock, fcntl.LOCK_EX):
                if time.monotonic() > deadline:
                    address = (self.running_settings() or {}).get("BASE_URL")
                    raise MunshiError(
                        f"Munshi is already running in {self.path}{f', at {address}' if address else ''}. "
                        "Use that one, stop it first, or set MUNSHI_HOME to another folder."
                    )
                time.sleep(LOCK_PATIENCE_SECONDS / 10)
            self.settings_file.unlink(missing_ok=True)
            try:
                yield
            finally:
                self.settings_file.unlink(missing_ok=True)

    def publish(self, settings: Mapping[str, str]) -> None:
        write_private(self.settings_file, json.dumps(dict(settings), indent=2))

    def running_settings(self) -> dict[str, str] | None:
        """The environment variables that reach the stack running here, or None if there is none."""
        try:
            with self.lock_file.open() as lock:
                if _try_lock(lock, fcntl.LOCK_SH):
                    return None  # Whatever the file says was left by a stack that was killed.
            return dict(json.loads(self.settings_file.read_text()))
        except (FileNotFoundError, NotADirectoryError):
            return None
        except PermissionError:
            raise MunshiError(f"cannot read {self.path}. Run this as the user who started Munshi there.") from None
