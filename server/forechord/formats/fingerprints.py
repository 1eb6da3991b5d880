"""Fingerprints of the files that shape a take, so that a replay can say which have changed."""

import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from forechord.errors import ForechordError
from forechord.formats.book import DEMO_TUNES, chart_files
from forechord.formats.files import read_bytes
from forechord.formats.model import LARGEST_MODEL, SHIPPED, SHIPPED_STYLES

Fingerprints = dict[str, dict[str, str]]  # by what the files are for, and then by file
_LISTENERS = ("keys", "melody", "pooling", "beat")
_MOST_NAMED = 5  # files in one message


def own_version() -> str | None:
    """None if forechord is run from its source, without being installed."""
    from importlib import metadata  # slow, and only recordings need it

    try:
        return metadata.version("forechord")
    except metadata.PackageNotFoundError:
        return None


def fingerprints(
    model: Path, style: str, book: Sequence[Path], set_list: Path | None
) -> Fingerprints:
    styles = [SHIPPED / f"style-{genre}.npz" for genre in SHIPPED_STYLES]  # any other leans on one
    return {
        "model": _of_files([model]),
        "style": _of_files([Path(style), *styles]),
        "listener": _of_files([SHIPPED / f"{name}.onnx" for name in _LISTENERS]),
        "book": _of_files(file for path in book for file in chart_files(path)),
        "set list": _of_files([set_list] if set_list else []),
    }


def _of_files(paths: Iterable[Path]) -> dict[str, str]:
    found = {}
    for path in filter(Path.is_file, paths):
        # A shipped file is the same one wherever forechord is installed.
        name = path.name if path.parent in (SHIPPED, DEMO_TUNES) else str(path.resolve())
        # One that cannot be read is no part of the take.
        with suppress(ForechordError):
            # A checksum is ample against accidents, and hashlib would load 4 MiB of OpenSSL.
            found[name] = f"{zlib.crc32(read_bytes(path, LARGEST_MODEL)):08x}"
    return found


def differences(then: Mapping[str, Mapping[str, str]], now: Fingerprints) -> Iterator[str]:
    """A sentence for each kind of file in `then` that is not as it was."""
    for purpose, before in then.items():
        after = now.get(purpose, before)
        changes = [
            f"{name} {_change(name in before, name in after)}"
            for name in sorted({*before, *after})
            if before.get(name) != after.get(name)
        ]
        if changes:
            more = len(changes) - _MOST_NAMED
            named = ", ".join(changes[:_MOST_NAMED]) + (f", and {more:,} more" if more > 0 else "")
            yield f"the {purpose} has changed since the recording was made: {named}"


def _change(was_there: bool, is_there: bool) -> str:
    if was_there and is_there:
        return "differs"
    return "is new" if is_there else "is gone"
