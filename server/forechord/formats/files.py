"""Reading and writing users' files, within limits."""

import os
from pathlib import Path

from forechord.errors import ForechordError

MEGABYTE = 2**20
LARGEST_FILE = 16 * MEGABYTE


def read_bytes(path: Path, limit: int = LARGEST_FILE) -> bytes:
    try:
        with path.open("rb") as file:
            content = file.read(limit + 1) if _maybe_large(file.fileno(), limit) else file.read()
    except OSError as error:
        raise ForechordError(f"cannot read {path}: {error.strerror}; check the path") from error
    if len(content) > limit:
        raise ForechordError(f"{path} is over the limit of {limit // MEGABYTE} MB")
    return content


def _maybe_large(descriptor: int, limit: int) -> bool:
    return not 0 < os.fstat(descriptor).st_size <= limit  # pipes and devices have no size


def read_text(path: Path) -> str:
    try:
        return read_bytes(path).decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise ForechordError(f"{path} is not UTF-8 text; save it as UTF-8") from error


def write_new(path: Path, content: bytes, replace: bool = False) -> None:
    try:
        with path.open("wb" if replace else "xb") as file:
            file.write(content)
    except FileExistsError as error:
        raise ForechordError(f"{path} already exists; choose another name") from error
    except OSError as error:
        raise ForechordError(f"cannot write {path}: {error.strerror}") from error


def files_under(path: Path, suffixes: tuple[str, ...]) -> list[Path]:
    """A file itself, or a folder's files of these kinds, less hidden ones."""
    if path.is_file():
        return [path]
    if not path.is_dir():
        raise ForechordError(f"there is no file or folder {path}; check the path")
    found = []
    for folder, folders, names in os.walk(path):
        folders[:] = sorted(name for name in folders if not name.startswith((".", "__MACOSX")))
        wanted = (name for name in sorted(names) if name.lower().endswith(suffixes))
        found += [Path(folder, name) for name in wanted if not name.startswith((".", "~$"))]
    return found
