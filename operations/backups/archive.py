"""The backup file: a zip that holds `manifest.json`, and each table in the text format of PostgreSQL's COPY.

The manifest names the migrations that the tables had been through. That, and not the release that wrote it, is what
lets a later release open it. FORMAT changes only if the file's own layout does.
"""

import os
import tempfile
import zlib
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from lzma import LZMAError
from pathlib import Path
from typing import Annotated
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

from pydantic import BaseModel, Field, ValidationError

from tenants.errors import MunshiError

FORMAT = 1
MANIFEST = "manifest.json"
LARGEST_MANIFEST_BYTES = 10_000_000
CHUNK_BYTES = 2**20


class Table(BaseModel):
    columns: list[str]
    rows: int
    last_ids: dict[str, Annotated[int, Field(ge=1, lt=2**63)]]  # By column, so that no id is ever given out twice.


class _Versioned(BaseModel):
    munshi_backup_format: int


class Manifest(_Versioned):
    release: str
    made_at: datetime
    migrations: list[tuple[str, str]]
    tables: dict[str, Table]

    @property
    def firms(self) -> int:
        return self.tables["tenants_tenant"].rows if "tenants_tenant" in self.tables else 0


def member_name(table: str) -> str:
    return f"tables/{table}.tsv"


@contextmanager
def new_archive(path: Path) -> Iterator[ZipFile]:
    """Readable by its owner alone. It takes the place of an earlier file only once it is whole and on disk."""
    try:
        if path.exists() and not path.is_file():
            raise MunshiError(f"{path} is not an ordinary file. Give the name of one to write, such as munshi.backup.")
        target = path.resolve()
        with tempfile.TemporaryDirectory(dir=target.parent, prefix=".munshi-") as folder:
            draft = Path(folder) / "backup"
            draft.touch(0o600)
            with draft.open("wb") as file:
                with ZipFile(file, "w", ZIP_DEFLATED) as archive:
                    yield archive
                file.flush()
                os.fsync(file.fileno())
            draft.replace(target)
    except OSError as error:
        raise MunshiError(f"cannot write {path}: {error.strerror}.") from None


@contextmanager
def open_archive(path: Path) -> Iterator[tuple[ZipFile, Manifest]]:
    """Every checksum is tested first, so that a damaged file is refused before the database is locked."""
    try:
        archive = ZipFile(path)
    except OSError as error:
        raise MunshiError(f"cannot read {path}: {error.strerror}.") from None
    except (BadZipFile, NotImplementedError, ValueError):
        raise MunshiError(f"{path} is not a Munshi backup, or has been cut short.") from None
    with archive:
        manifest = _read_manifest(archive)
        for table in manifest.tables:
            deque(read_member(archive, member_name(table)), maxlen=0)
        yield archive, manifest


def read_member(archive: ZipFile, name: str) -> Iterator[bytes]:
    """Its checksum is tested as the last chunk is read."""
    try:
        with archive.open(name) as member:
            while chunk := member.read(CHUNK_BYTES):
                yield chunk
    except (KeyError, BadZipFile, EOFError, LZMAError, OSError, OverflowError, RuntimeError, ValueError, zlib.error):
        raise damaged(archive, f"{name} is missing or unreadable") from None


def damaged(archive: ZipFile, cause: str) -> MunshiError:
    return MunshiError(f"{archive.filename} is damaged: {cause}. Nothing was changed.")


def _read_manifest(archive: ZipFile) -> Manifest:
    if MANIFEST not in archive.namelist() or archive.getinfo(MANIFEST).file_size > LARGEST_MANIFEST_BYTES:
        raise MunshiError(f"{archive.filename} is not a Munshi backup.")
    text = b"".join(read_member(archive, MANIFEST))
    try:
        if _Versioned.model_validate_json(text).munshi_backup_format > FORMAT:
            raise MunshiError(f"{archive.filename} was made by a newer release of Munshi. Upgrade, then restore it.")
        return Manifest.model_validate_json(text)
    except ValidationError:
        raise MunshiError(f"{archive.filename} is not a Munshi backup.") from None
