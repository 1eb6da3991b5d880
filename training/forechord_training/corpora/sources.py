"""Where each corpus is published, and downloading it from there."""

import io
import re
import shutil
import tempfile
import zipfile
from fnmatch import fnmatch
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from forechord.errors import ForechordError

HOST = "https://github.com"


class Source(NamedTuple):
    repository: str
    commit: str
    licence: str
    holds: str
    patterns: tuple[str, ...]


_COCOPOPS = (
    "Computational-Cognitive-Musicology-Lab/CoCoPops",
    "6b04f4f99477dd97b6e98abd86a2448a481ddf7b",
)
SOURCES = {
    "realbook": Source(
        "keunwoochoi/lstm_real_book",
        "8393d7d78ba663234f6715c77798b1e238bfdd2c",
        "none stated",
        "jazz charts",
        ("*jazz_xlab.zip",),
    ),
    "bunks-jazz": Source(
        "carey-bunks/Jazz-Chord-Progressions-Corpus",
        "11479913082ec803819335f269051ea19890b091",
        "none stated",
        "jazz charts",
        ("SongDB/*.txt",),
    ),
    "mcgill-billboard": Source(
        *_COCOPOPS, "CC0 upstream", "pop charts", ("Billboard/Resources/McGill_Data/SalamiFiles/*",)
    ),
    "weimar-jazz": Source(
        "slSeanWU/jazz_transformer",
        "eb77f0971e653d7208ed708f704b4d3d4b3eeff0",
        "ODbL, unconfirmed",
        "jazz solos",
        ("*mcsv_beat/*.csv", "*mcsv_melody/*.csv"),
    ),
    "openewld": Source(
        "00sapo/OpenEWLD",
        "ec03cbd809ca5296ee708591b970d0423dcbe31c",
        "MIT",
        "lead sheets",
        ("dataset/*.mxl",),
    ),
    "chord-melody": Source(
        "shiehn/chord-melody-dataset",
        "044eb1704cef0122f7a599adddc3a9b6e586f9e2",
        "MIT",
        "lead sheets",
        ("*.xml",),
    ),
    "cocopops-billboard": Source(
        *_COCOPOPS, "none stated", "rock melodies", ("Billboard/Data/*.hum",)
    ),
    "pop909-cl": Source(
        "AndyWeasley2004/POP909-CL-Dataset",
        "be9094392903c471a930519e1c0bacf8b6be5d62",
        "MIT",
        "pop piano",
        ("POP909_processed/*.mid",),
    ),
    "pop909": Source(
        "music-x-lab/POP909-Dataset",
        "d83e6edba6872a704f5d3b8b32f5cb540088dae6",
        "MIT",
        "pop melodies",
        ("POP909/???/???.mid", "POP909/???/*_midi.txt"),
    ),
    "chord-jazzification": Source(
        "Tsung-Ping/Chord-Jazzification",
        "b89e15990bcf3a10b957d42d878c57fbd11995e4",
        "none stated",
        "jazz voicings",
        ("*Chord_Jazzification_Dataset/*.xlsx",),
    ),
    "jazz-piano": Source(
        "grunet01/Jazz-Piano-Generative-LSTM",
        "1d587506653bc8c987220b0325d825193dff36ef",
        "none stated",
        "jazz piano",
        ("Midi Download/midi/*.[mM][iI][dD]",),
    ),
    "groove": Source(
        "zharry29/drums-with-llm",
        "476adbc938a600eaca26bbb02648e6127b5eca64",
        "CC BY 4.0",
        "drummers",
        ("groove/*.mid", "groove/info.csv"),
    ),
    "nottingham": Source(
        "jukedeck/nottingham-dataset",
        "0992bb6cd864f6d4b90d6663e08c0ef53ffaa08f",
        "GPL-3.0",
        "folk tunes",
        ("ABC_cleaned/*.abc",),
    ),
    "ireal-jazz": Source(
        "infojunkie/ireal-musicxml",
        "3101d352e97ba196122362b17be5d13e7bf3473e",
        "none stated",
        "jazz charts",
        ("test/data/jazz1460.txt",),
    ),
    "wikifonia": Source(
        "cedricdeboom/lead-sheet-generation",
        "abcf0b2d0eb50e499a40997f50df1f209419622e",
        "none stated",
        "lead sheets",
        ("data/Wikifonia/*.mxl",),
    ),
}


def download(name: str, data: Path, host: str) -> None:
    """The corpus's folder appears whole or not at all."""
    import pooch

    source = SOURCES[name]
    url = f"{host}/{source.repository}/archive/{source.commit}.zip"
    pooch.get_logger().setLevel("WARNING")
    data.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=data, prefix=".") as scratch:
        folder = Path(scratch, name)
        try:
            with zipfile.ZipFile(pooch.retrieve(url, None, "archive.zip", scratch)) as archive:
                _unpack(archive, source.patterns, folder, skip=1)
        except (OSError, zipfile.BadZipFile) as error:
            raise ForechordError(f"cannot download {url}: {error}; check the connection") from error
        if not folder.exists():
            raise ForechordError(f"{url} does not hold the {name} corpus")
        about = (
            f"Source: github.com/{source.repository}\nCommit: {source.commit}\nLicence: "
            f"{source.licence}\n"
        )
        (folder / "SOURCE.txt").write_text(about)
        folder.rename(data / name)


def _unpack(archive: zipfile.ZipFile, patterns: tuple[str, ...], folder: Path, skip: int) -> None:
    for item in archive.infolist():
        parts = PurePosixPath(item.filename).parts[skip:]
        hidden = any(part.startswith(("._", "__MACOSX", "/")) or part == ".." for part in parts)
        if (
            item.is_dir()
            or hidden
            or not any(fnmatch("/".join(parts), pattern) for pattern in patterns)
        ):
            continue
        if item.filename.endswith(".zip"):
            with zipfile.ZipFile(io.BytesIO(archive.read(item))) as inner:
                _unpack(inner, ("*",), folder, skip=0)
            continue
        # Some titles hold signs that Windows forbids in a name.
        target = folder.joinpath(*(re.sub(r'[<>:"\\|?*]', "_", part) for part in parts))
        target.parent.mkdir(parents=True, exist_ok=True)
        with archive.open(item) as packed, target.open("wb") as file:
            shutil.copyfileobj(packed, file)
