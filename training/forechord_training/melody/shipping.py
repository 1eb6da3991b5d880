"""Writes the melody's two networks and its styles."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from torch import Tensor

from forechord.formats.files import write_new
from forechord.formats.style import style_bytes
from forechord.harmoniser.chain import build_chain
from forechord.harmoniser.live import MelodyFilter
from forechord.harmoniser.melody_features import beat_notes
from forechord.harmoniser.reading import read
from forechord.harmoniser.style import Style, count_tables
from forechord.theory.score import Score
from forechord_training.corpora.lead_sheets import Sheet
from forechord_training.corpora.splits import title_hashes
from forechord_training.export import export, watched
from forechord_training.melody.network import FilterStep, WholeReading
from forechord_training.melody.reader import Reader
from forechord_training.melody.training import artists_of

_CHECKED = 64  # beats


def write_style(genre: str, sheets: Sequence[Sheet], about: Mapping[str, Any], out: Path) -> Style:
    own = [sheet for sheet in sheets if sheet.genre == genre]
    scores = [sheet.score for sheet in own]
    artists = artists_of(genre, scores)
    manifest = {**about, **described(own), "genre": genre, "artists": artists}
    style = Style(manifest, count_tables(scores, artists))
    write_new(out / f"style-{genre}.npz", style_bytes(manifest, style.tables), replace=True)
    return style


def described(sheets: Sequence[Sheet]) -> dict[str, Any]:
    return {
        "data": sorted({sheet.corpus for sheet in sheets}),
        "tunes": len(sheets),
        "titles": title_hashes(sheet.score.title for sheet in sheets),
    }


def export_whole(
    reader: Reader, scores: Sequence[Score], about: Mapping[str, Any], out: Path
) -> None:
    whole, examples = WholeReading(reader).eval(), list[list[Tensor]]()
    for score in scores:
        read(watched(whole, examples), score, None)
    names, manifest = (whole.INPUTS, whole.OUTPUTS), {**about, "kind": "harmony"}
    export(whole, examples, names, manifest, out / "harmony.onnx", whole.INPUTS[:2])


def export_live(
    reader: Reader, style: Style, score: Score, about: Mapping[str, Any], out: Path
) -> None:
    step, examples = FilterStep(reader).eval(), list[list[Tensor]]()
    shape = step.blank_memory().shape
    melody_filter = MelodyFilter(build_chain(style), None, watched(step, examples), shape)
    belief = melody_filter.blank
    for row, (_, *place) in zip(beat_notes(score.melody, _CHECKED), score.chart().beats):
        belief = melody_filter.step(belief, row, *place)
    names, manifest = (step.INPUTS, step.OUTPUTS), {**about, "kind": "melody"}
    export(step, examples, names, manifest, out / "melody.onnx")
