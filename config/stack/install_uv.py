"""Fetches the uv that uv.lock names: `python install_uv.py LOCK TARGET`.

./run calls this before anything is installed. It uses the standard library alone, because a system's Python may
come with neither pip nor ensurepip.
"""

import hashlib
import io
import os
import platform
import sys
import tomllib
import urllib.request
import zipfile
from collections.abc import Sequence
from pathlib import Path

SILENCE_SECONDS = 180  # A mirror may fetch the whole file before it sends the first byte.


def wheel_for_this_machine(wheels: Sequence[dict[str, str]]) -> dict[str, str]:
    linux = "manylinux" if platform.libc_ver()[0] == "glibc" else "musllinux"
    system = "macosx" if sys.platform == "darwin" else linux
    for wheel in wheels:
        if system in wheel["url"] and wheel["url"].endswith(f"_{platform.machine()}.whl"):
            return wheel
    sys.exit(f"run: there is no uv for {platform.platform()}. Install Munshi with: pip install '.[embedded]'")


def install(lock: Path, target: Path) -> None:
    [package] = [package for package in tomllib.loads(lock.read_text())["package"] if package["name"] == "uv"]
    wheel = wheel_for_this_machine(package["wheels"])
    try:
        with urllib.request.urlopen(wheel["url"], timeout=SILENCE_SECONDS) as response:
            content = response.read()
    except OSError as error:
        sys.exit(f"run: could not download uv ({error}). Check the network and try again, or copy uv to {target}.")
    if f"sha256:{hashlib.sha256(content).hexdigest()}" != wheel["hash"]:
        sys.exit("run: the download of uv does not match its checksum in uv.lock. Try again.")
    draft = target.with_name(f"uv.{os.getpid()}")  # Renamed when whole, as another ./run may be doing the same.
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        draft.write_bytes(archive.read(f"uv-{package['version']}.data/scripts/uv"))
    draft.chmod(0o755)
    draft.replace(target)


if __name__ == "__main__":
    install(Path(sys.argv[1]), Path(sys.argv[2]))
