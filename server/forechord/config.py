"""The daemon's options, from the command line or a TOML file."""

import os
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import click

from forechord.assembly import model_path
from forechord.engine.settings import Settings
from forechord.errors import ForechordError, quoted
from forechord.formats.files import read_text
from forechord.ports.midi_routing import Control, Role
from forechord.ports.udp import Address

CONFIG_FORMAT = 1
_PATHS = ("book", "set_list", "record", "teach", "teach_chart", "model", "style")
# For these, leaving the option out means going without, so `false` can only mean that.
_CAN_BE_OFF = (
    *("also", "book", "set_list", "record"),
    *("midi_in", "midi_out", "clock_out", "role", "control"),
    *("dicy2", "dicy2_replies", "teach", "teach_chart"),
    *("band", "mute", "cue", "key", "loop"),
)


class Config(NamedTuple):
    listen: Address
    send: Sequence[Address]
    spelling: str
    also: Sequence[str]
    model: str
    style: str
    book: Sequence[Path]
    set_list: Path | None
    settings: Settings
    midi_in: Sequence[str]
    midi_out: str | None
    clock_out: str | None
    midi_backend: str | None
    role: Sequence[Role]
    control: Sequence[Control]
    dicy2: Address | None
    agent: Sequence[str]
    dicy2_replies: Address | None
    agent_labels: str
    agent_types: Sequence[str]
    agent_spelling: Sequence[str]
    agent_transpose: bool
    unsure: str
    unsure_below: float
    teach: Sequence[Path]
    teach_chart: Sequence[Path]
    stage: bool
    stage_listen: Address
    record: Path | None
    save_to: Path  # the folder for the charts that the page saves
    page_hears_midi: bool = False  # without being asked to
    opens_page: bool = False  # in the browser

    def recorded(self) -> dict[str, Any]:
        """What a replay needs to build the same engine, and to tell if it cannot."""
        from forechord.formats.book import recorded_name
        from forechord.formats.fingerprints import fingerprints, own_version

        names = {
            key: str(Path(name).resolve()) if Path(name).is_file() else name
            for key, name in (("model", self.model), ("style", self.style))
        }
        model = model_path(self.model, self.settings.alphabet)
        return {
            **names,
            "book": list(map(recorded_name, self.book)),
            "set_list": self.set_list and str(self.set_list.resolve()),
            "engine": self.settings._asdict(),
            "version": own_version(),
            "fingerprints": fingerprints(model, self.style, self.book, self.set_list),
        }


def read_options(
    path: Path, known: Collection[str], repeatable: Collection[str], flags: Collection[str] = ()
) -> dict[str, Any]:
    """A file's values as the command line would give them. Paths start from its folder."""
    import tomllib

    text = read_text(path)
    try:
        table = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise ForechordError(f"{path} is not valid TOML: {error}") from error
    if (version := table.pop("format", CONFIG_FORMAT)) not in (CONFIG_FORMAT, str(CONFIG_FORMAT)):
        raise ForechordError(f"{path} is in config format {quoted(version)}; upgrade forechord")
    options = {}
    for key, value in table.items():
        name = {"meter": "metre"}.get(key, key.replace("-", "_"))
        if name not in known:
            raise ForechordError(f"{path}: there is no option {quoted(key)}; {_hint(name, known)}")
        if value is False and name in _CAN_BE_OFF:
            continue
        if value is True and name == "record":
            value = "."
        values = value if isinstance(value, list) and name in repeatable else [value]
        if any(isinstance(item, list | dict) for item in values):
            raise ForechordError(f"{path}: {key} takes a single value, not {quoted(value)}")
        if name not in flags and any(isinstance(item, bool) for item in values):
            raise ForechordError(f"{path}: {key} takes a value, not true or false")
        texts = [_located(name, str(item), path.parent) for item in values]
        options[name] = texts if name in repeatable else texts[0]
    return options


def _hint(name: str, known: Collection[str]) -> str:
    import difflib

    near = difflib.get_close_matches(name, known, 1)
    return f"did you mean {near[0].replace('_', '-')}?" if near else "see forechord serve --help"


def _located(name: str, text: str, folder: Path) -> str:
    is_name = name in ("model", "style") and not text.endswith((".onnx", ".npz"))
    if name not in _PATHS or is_name:
        return text
    return os.path.join(folder, os.path.expanduser(text))  # a Path would drop a final slash


def save_folder(book: Sequence[Path]) -> Path:
    """The book's first folder, or else one of forechord's own."""
    own = Path(click.get_app_dir("forechord"), "book")
    return next((path for path in book if path.is_dir()), own)


def take_path(text: str) -> Path:
    """Where `--record` writes: the file that it names, or a take in the folder that it names."""
    is_folder = os.path.isdir(text) or os.path.basename(text) in ("", ".", "..")
    return Path(text, "take.jsonl") if is_folder else Path(text)
