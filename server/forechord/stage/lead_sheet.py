"""The chart on the page, with the bars that the players have corrected."""

from itertools import groupby
from typing import Any

from forechord.errors import ForechordError, quoted
from forechord.formats.chart_writer import bar_cells, chart_parts
from forechord.formats.text_chart import parse_chart
from forechord.harmoniser.slots import key_of_chords
from forechord.theory.alphabet import TRANSPOSED
from forechord.theory.layout import Layout
from forechord.theory.score import Chart
from forechord.theory.spelling import label_names, moved_key

Bar = list[int]


class LeadSheet:
    """It outlasts the form, so that a tune can still be saved after its ending."""

    def __init__(self) -> None:
        self.clear()

    def clear(self) -> None:
        self._sheet: dict[str, Any] | None = None
        self._corrected: dict[int, Bar] = {}  # by index, and in the chart's own key

    def update(self, sheet: dict[str, Any] | None) -> None:
        if not (sheet and self._sheet and _identity(sheet) == _identity(self._sheet)):
            self._corrected = {}
        self._sheet = sheet

    @property
    def _known(self) -> dict[str, Any]:
        if not self._sheet:
            raise ForechordError("there is no chart yet; play the tune twice, or cue one")
        return self._sheet

    def chart(self, transposition: int = 0) -> tuple[Chart, int]:
        """As it is being played, and its key."""
        sheet = self._known
        shift = (sheet["shift"] + transposition) % 12
        bars = [self._corrected.get(index, bar) for index, bar in enumerate(sheet["bars"])]
        key = key_of_chords([label for bar in bars for label in bar], sheet["keys"])
        moved = [TRANSPOSED[shift, bar].tolist() for bar in bars]
        layout = Layout(**sheet["layout"])
        chart = Chart(sheet["title"], moved, beat_length=sheet["beat_length"], layout=layout)
        return chart, moved_key(key, shift)

    def key_of(self, title: str) -> int | None:
        """If this is that tune's chart. It is steadier than the ear, which a loop misleads."""
        return self.chart()[1] if self._sheet and self._sheet["title"] == title else None

    def correct(self, index: int, text: str, transposition: int) -> None:
        """With no text, the bar is as it was."""
        sheet = self._known
        if index not in range(len(sheet["bars"])):
            raise ForechordError("that bar is no longer in the chart")
        if not text.strip():
            self._corrected.pop(index, None)
            return
        bar = _read_bar(text, len(sheet["bars"][index]))
        self._corrected[index] = TRANSPOSED[-(sheet["shift"] + transposition) % 12, bar].tolist()

    def shown(self, transposition: int) -> dict[str, Any] | None:
        if not self._sheet:
            return None
        chart, key = self.chart(transposition)
        names = label_names("jazz", key)
        parts = {bars.start: name for name, bars in chart_parts(chart.layout, len(chart.bars))}
        headings = (parts if len(parts) > 1 else {}) | dict(self._sheet["sections"])
        bars = [
            {
                "number": chart.layout.number(index),
                "heading": headings.get(index, ""),
                "chords": [(names[label], len(list(run))) for label, run in groupby(bar)],
                "typed": bar_cells([[names[label] for label in bar]], [""])[0],
                "sureness": 1 if index in self._corrected else self._sheet["sureness"][index],
                "corrected": index in self._corrected,
            }
            for index, bar in enumerate(chart.bars)
        ]
        return {"title": chart.title, "bars": bars}


def _identity(sheet: dict[str, Any]) -> tuple[str, int]:
    return sheet["title"], len(sheet["bars"])


def _read_bar(text: str, beats: int) -> Bar:
    chart = parse_chart(f"| {beats}/4 {' '.join(text.split()).strip('|')} |")
    if len(chart.bars) != 1:
        raise ForechordError(f"{quoted(text)} is not one bar; write it like Dm7 G7")
    if chart.doubts:
        raise ForechordError(chart.doubts[0])
    return list(chart.bars[0])
