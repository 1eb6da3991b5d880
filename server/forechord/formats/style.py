"""Style files: a NumPy archive of counts, with a manifest. Nothing in one is pickled."""

import io
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from forechord.errors import ForechordError, quoted
from forechord.formats.archives import open_zip
from forechord.formats.files import MEGABYTE, read_bytes
from forechord.formats.model import AUTO, SHIPPED, SHIPPED_STYLES
from forechord.harmoniser.style import TABLES, Style

STYLE_FORMAT = 2
_LARGEST_UNPACKED = 128 * MEGABYTE
_BOUNDS = {
    "changes": (169, 169, 169),
    "holds": (3, 169, 2),
    "notes": (14, 12, 1),
    "transitions": (3, 12 << 12, 12 << 12),
    "emissions": (8, 12 << 12, 1 << 12),
}


def style_bytes(manifest: Mapping[str, Any], tables: Mapping[str, np.ndarray]) -> bytes:
    text = json.dumps({"format": STYLE_FORMAT, "kind": "style", **manifest})
    buffer = io.BytesIO()
    columns = {name: np.asfortranarray(rows) for name, rows in tables.items()}  # packs far smaller
    np.savez_compressed(buffer, allow_pickle=False, manifest=np.array(text), **columns)
    return buffer.getvalue()


def read_style(path: Path) -> Style:
    content = read_bytes(path)
    try:
        with open_zip(content) as archive:
            if sum(item.file_size for item in archive.infolist()) > _LARGEST_UNPACKED:
                raise ValueError("too large")
        with np.load(io.BytesIO(content)) as arrays:
            manifest = json.loads(str(arrays["manifest"]))
            if manifest["format"] <= STYLE_FORMAT:
                if manifest["genre"] not in SHIPPED_STYLES:
                    raise ValueError("unknown genre")
                return Style(manifest, {name: _checked(name, arrays[name]) for name in TABLES})
    except Exception as error:  # zipfile and NumPy raise a dozen kinds
        raise ForechordError(
            f"{path} is damaged or is not a style; make one with forechord train style"
        ) from error
    raise ForechordError(f"{path} is in style format {manifest['format']}; upgrade forechord")


def _checked(name: str, table: np.ndarray) -> np.ndarray:
    rows = table.astype(np.int32, casting="safe")
    if rows.shape[1:] != (5,) or (rows[:, 1:] < 0).any() or (rows[:, 1:4] >= _BOUNDS[name]).any():
        raise ValueError(f"its {name} are out of range")
    return rows


def find_style(name: str) -> Style:
    """A genre, an artist of a shipped genre, or a file. The last two back off to their genre."""
    if name.lower() in SHIPPED_STYLES:
        return read_style(SHIPPED / f"style-{name.lower()}.npz")
    if Path(name).suffix == ".npz" or Path(name).is_file():
        style = read_style(Path(name))
        return style._replace(base=find_style(style.manifest["genre"]))
    known = [AUTO, *SHIPPED_STYLES]
    for genre in map(find_style, SHIPPED_STYLES):
        for index, artist in enumerate(genre.manifest["artists"]):
            if _plain(name) in (_plain(artist), _plain(artist.split()[-1])):
                return genre._replace(artist=index, base=genre)
            known.append(artist)
    raise ForechordError(
        f"there is no style {quoted(name)}; use a style file, or one of: {', '.join(known)}"
    )


def _plain(name: str) -> str:
    return "".join(filter(str.isalnum, name.lower().replace("&", "and"))).removeprefix("the")
