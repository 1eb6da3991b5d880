"""Text charts: headers, then bars between bar lines."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from math import gcd

from forechord.errors import ForechordError, quoted
from forechord.theory.alphabet import parse_label
from forechord.theory.bars import beat_length, beats_in_bar, share_bar
from forechord.theory.repeats import MOST_BARS, Marks, playing_order
from forechord.theory.score import Chart

CHART_FORMAT = 1
LONGEST_LINE = 10_000
_LOOKALIKES = {
    "│": "|",
    "¦": "|",
    "｜": "|",
    "‖": "||",
    "𝄆": "|:",
    "𝄇": ":|",
    "𝄎": "%",
    "…": ". . .",
}
_LOOKALIKE = re.compile("|".join(_LOOKALIKES))
_HEADER = re.compile(r"([^\W\d_][\w ]{2,20}?)\s*[:=]\s*([^|]*)")
_BAR_LINE = re.compile(r"(:?\s*\|[|\]]*(?:\s*:)?)")
_METRE = re.compile(r"\(?(\d{1,2})(?:\s*/\s*(1|2|4|8|16))?\)?")
_ENDING = re.compile(r"\[?([1-9](?:\.?,\s?[1-9])*)(?:\.|(?<=\[\d)|\))\s*")
_DIRECTION = re.compile(
    r"\(?(?:\bD\.? ?[CS]\b\.?(?: al \w+(?: end\w*\.?)?)?|\b(?:to )?coda\b:?|\bsegno\b|\bfine\b|𝄋|𝄌"
    r"|(?<![\w#])[x×]\d+\b|(?<![\w#])\d+[x×](?!\w))\)?",
    re.IGNORECASE,
)
_SECTION = re.compile(r"^(?:\[[^\]|]*\]|[^\W\d_][\w' ]*:(?=\s|$))")
_ABOUT = re.compile(r"title|key|tuning|composer", re.IGNORECASE)
_EMPTY_BAR = re.compile(r"(?<![:|]\|)(?<=\|) (?=\|(?![:|\]]))")
_PLAIN = Marks()


def parse_chart(text: str, title: str = "") -> Chart:
    """`title` is used if the chart has none. With no bar lines, each chord takes a bar."""
    text = _LOOKALIKE.sub(lambda sign: _LOOKALIKES[sign[0]], text)
    reader = _Reader(barred="|" in text)
    for number, line in enumerate(text.splitlines(), 1):
        try:
            if len(line) > LONGEST_LINE or len(reader.bars) > MOST_BARS:
                raise ForechordError(
                    f"over the limit of {LONGEST_LINE:,} characters a line, or {MOST_BARS:,} bars"
                )
            reader.line(" ".join(line.split()))
        except ForechordError as error:
            raise ForechordError(f"line {number}: {error}") from error
    if not reader.bars:
        raise ForechordError("the chart has no chords; write them like | Dm7 G7 | Cmaj7 |")
    bars = reader.bars
    if any(marks is not _PLAIN for marks in reader.marks):
        bars = [bars[index] for index in playing_order(reader.marks)]
    return Chart(reader.title or title, bars, beat_length=reader.beat_length)


class _Reader:
    def __init__(self, barred: bool) -> None:
        self._barred, self._metre = barred, 4
        self._next = _PLAIN  # signs seen for a bar that has not come yet
        self.title = ""
        self.beat_length = 1.0  # of the first bar
        self.bars: list[tuple[int, ...]] = []
        self.marks: list[Marks] = []

    def line(self, line: str) -> None:
        if not line or line.startswith(("#", "//")):
            return
        if line[:6].lower() == "title:":
            self._header("title", line[6:].strip())
        elif "|" in line:
            self._bars(_SECTION.sub("", re.sub(r"\s(#|//)\s[^|]*$", "", line)))
        elif header := _HEADER.fullmatch(line):
            if not self._barred and _is_chord_line(line):
                self._bars("|".join(_tokens(line)))
            elif (
                len(_tokens(header[2])) > 1 and _is_chord_line(header[2]) and not _ABOUT.match(line)
            ):
                self.line(header[2])  # a section's name, and then its chords
            else:
                self._header(header[1].lower(), header[2].strip())
        elif not self._barred and (self.bars or _mostly_chords(line)):
            self._bars("|".join(_tokens(line)))
        elif _DIRECTION.fullmatch(line):
            self._cell(line)
        elif len(line) > 1 and not _SECTION.fullmatch(line) and _meant_as_chords(line):
            self._bars(line)
        elif _METRE.fullmatch(line) and "/" in line:
            self._header("metre", line)
        elif not self.bars and not self.title and len(line) > 1 and not _SECTION.match(line):
            self.title = line

    def _header(self, name: str, value: str) -> None:
        if name == "title":
            if self.bars:
                raise ForechordError("a second tune starts here; give each tune its own file")
            self.title = value
        elif name in ("metre", "meter", "time", "time signature", "timesig"):
            self._set_metre({"C": "4/4"}.get(value, re.sub(r"(?<=\d) +(?=\d)", "/", value)))
        elif name == "format" and value != str(CHART_FORMAT):
            raise ForechordError(f"this is chart format {quoted(value)}; upgrade forechord")
        elif name == "coda":
            self._cell(name)

    def _set_metre(self, text: str) -> None:
        signature = _signature(text)
        self._metre = beats_in_bar(*signature)
        if not self.bars:
            self.beat_length = beat_length(*signature)

    def _bars(self, line: str) -> None:
        if "| |" in line:
            line = _EMPTY_BAR.sub(" . ", line)
        if ":" not in line and "]" not in line:
            for cell in line.split("|"):
                self._cell(cell)
            return
        for index, part in enumerate(_BAR_LINE.split(line)):
            if index % 2 == 0:
                self._cell(part)
                continue
            if part.startswith(":") and self.marks:
                self.marks[-1] = replace(self.marks[-1], closes=True)
            if part.endswith(":"):
                self._next = replace(self._next, opens=True)

    def _cell(self, cell: str) -> None:
        if not cell or cell.isspace():
            return
        bar = simple_bar(cell, self._metre)
        if bar is None:
            cell = self._without_signs(cell.strip())
            if not (tokens := _tokens(cell)):
                return
            bar = self._bar(tokens)
        self.bars.append(bar)
        self.marks.append(self._next)
        self._next = _PLAIN

    def _without_signs(self, cell: str) -> str:
        marks = replace(self._next)
        if ending := _ENDING.match(cell):
            marks.endings, cell = (
                tuple(map(int, re.findall(r"\d", ending[1]))),
                cell[ending.end() :],
            )
        directions, cell = _DIRECTION.findall(cell), _DIRECTION.sub(" ", cell).strip()
        if metre := re.match(r"\(?\d+/\d+\)?(?=\s|$)", cell):
            self._set_metre(metre[0])
            cell = cell[metre.end() :].strip()
        for words in directions:
            ahead = words.strip("():").lower() in ("coda", "segno", "𝄋", "𝄌")
            if cell or ahead or not self.marks:
                marks.read(words)
            else:
                self.marks[-1] = replace(self.marks[-1])
                self.marks[-1].read(words)
        self._next = _PLAIN if marks == _PLAIN else marks
        return cell

    def _bar(self, tokens: list[str]) -> tuple[int, ...]:
        if not self.bars and tokens[0] in ("%", ".", "/"):
            raise ForechordError(f"{tokens[0]} has nothing before it to repeat")
        if tokens == ["%"]:
            return tuple(share_bar(self.bars[-1], self._metre))
        shares: list[int] = []
        for token in tokens:
            held = token in (".", "/")
            shares.append((shares or self.bars[-1])[-1] if held else parse_label(token))
        return tuple(share_bar(shares, self._metre))


@lru_cache(maxsize=16384)
def simple_bar(cell: str, metre: int) -> tuple[int, ...] | None:
    """Most bars are only chords, and a book has the same ones again and again."""
    try:
        return tuple(share_bar([parse_label(token) for token in cell.split()], metre))
    except ForechordError:
        return None


def _tokens(cell: str) -> list[str]:
    """Words, with a chord that a stray space has split (`Bb maj7`) put back together."""
    tokens: list[str] = []
    for word in re.split(r"\s+|[,;](?![^()]*\))", cell):
        if word and not word.strip("./"):
            tokens += word
        elif tokens and word and not _is_chord(word) and _is_chord(tokens[-1] + word):
            tokens[-1] += word
        elif word:
            tokens.append(word)
    return tokens


def _is_chord(word: str) -> bool:
    return simple_bar(word, 1) is not None


def _mostly_chords(line: str) -> bool:
    tokens = _tokens(line)
    return len(tokens) == 1 or 2 * sum(map(_is_chord, tokens)) >= len(tokens)


def _meant_as_chords(line: str) -> bool:
    """Even with a misspelling in it, which must be reported and not taken for a heading."""
    tokens = _tokens(line)
    likely = (
        token in "%./" or _is_chord(token) or re.match(r"[A-G].{0,3}\d", token) for token in tokens
    )
    return 2 * sum(map(bool, likely)) > len(tokens)


def _is_chord_line(line: str) -> bool:
    return all(token in "%./" or _is_chord(token) for token in _tokens(line))


def _signature(text: str) -> tuple[int, int]:
    found = _METRE.fullmatch(text)
    if not found or not 1 <= int(found[1]) <= 32:
        raise ForechordError(f"cannot read the metre {quoted(text)}; write it like 3/4")
    return int(found[1]), int(found[2] or 4)


def write_chart(title: str, bars: Sequence[Sequence[str]]) -> str:
    """Bars of one chord symbol a beat, four bars to a line."""
    cells, metre = [], len(bars[0]) if bars else 4
    lines = [f"Title: {' '.join(title.split())}", f"Metre: {metre}/4", f"Format: {CHART_FORMAT}"]
    for bar in bars:
        share = gcd(len(bar), *(at for at in range(1, len(bar)) if bar[at] != bar[at - 1]))
        words = [
            bar[at] if not at or bar[at] != bar[at - 1] else "." for at in range(0, len(bar), share)
        ]
        cells.append(" ".join([f"{len(bar)}/4"] * (len(bar) != metre) + words))
        metre = len(bar)
    widths = [max(map(len, cells[column::4]), default=0) for column in range(4)]
    for start in range(0, len(cells), 4):
        row = (cell.ljust(width) for cell, width in zip(cells[start : start + 4], widths))
        lines.append(f"| {' | '.join(row)} |")
    return "\n".join(lines) + "\n"
