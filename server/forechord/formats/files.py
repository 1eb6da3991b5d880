"""Reading and writing users' files, within limits."""

import os
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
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
    except ValueError as error:  # a name from a config or a recording may hold any character
        raise ForechordError(f"cannot read {str(path)!r}: no file can have that name") from error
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


def as_text(name: str) -> str:
    """A file's name need not be Unicode. Its stray bytes could be neither sent nor written."""
    return name.encode(errors="replace").decode()


def refuse_if_taken(path: Path | None) -> None:
    """For a command to call before its work, and not only when it comes to write."""
    if path and path.exists():
        with _explained(path):
            raise FileExistsError


def write_new(path: Path, content: bytes, replace: bool = False) -> None:
    write_all({path: content}, replace)


def write_all(contents: Mapping[Path, bytes], replace: bool = False) -> None:
    """Nothing takes its name until everything is on the disk, so a full one spoils no file."""
    with ExitStack() as tidying:
        drafts = {}
        for path, content in contents.items():
            with _explained(path):
                # A folder or a device is never ours to replace.
                if os.path.lexists(path) and not (replace and path.is_file()):
                    raise FileExistsError
                drafts[path] = draft = path.resolve().with_name(f".forechord-{os.urandom(8).hex()}")
                with draft.open("xb") as file:
                    tidying.callback(draft.unlink, missing_ok=True)
                    file.write(content)
                    file.flush()
                    os.fsync(file.fileno())  # some disks only say that they are full now
        for path, draft in drafts.items():
            with _explained(path):
                path.touch(exist_ok=replace)  # claims the name, which renaming would not check
                with suppress(OSError):  # a memory stick has no permissions to keep
                    draft.chmod(path.stat().st_mode)
                draft.replace(path.resolve())


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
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
