"""iReal Pro links, alone or inside the HTML playlists that the app exports."""

import html
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import unquote

from forechord.errors import ForechordError, quoted
from forechord.theory.alphabet import N, parse_label
from forechord.theory.bars import beat_length, beats_in_bar, share_bar
from forechord.theory.form import opens_with_pickup, play_out
from forechord.theory.marks import INTRO, Marks
from forechord.theory.score import Chart
from forechord.theory.spelling import parse_key

LINK = re.compile(r"""href=(["'])irealb(ook)?://(.*?)\1|irealb(ook)?://([^\r\n]*)""", re.DOTALL)
_SCRAMBLED = "1r34LbKcu7"
_BLOCK = 50
_LONGEST_SONG = 10_000
_TOKEN = re.compile(
    r"[A-GW][b#]?(?:sus|alt|add|maj|min|dim|aug|m|[-+^\dhob#])*(?:\*[^*|\s]*\*)?(?:/[A-G][b#]?)?"
    r"| +|<[^>]*>|\([^)]*\)|\*\w|T\d\d|N\d|[^,slYf]"
)
_HOLD = -1
_BEFORE_MUSIC = 6  # fields: title, composer, one unused, style, key and transposition
_WIDEST_BAR = 8  # cells; a wider gap only lays out the page
# The app plays both of these once, before the form.
_SECTIONS = {"i": "Intro", "v": "Intro (verse)", "V": "Intro (verse)"}


class Song(NamedTuple):
    title: str
    music: str
    key: str


def songs(text: str) -> Iterator[Song]:
    for link in LINK.finditer(text):
        body = unquote(html.unescape(link[3]) if link[1] else link[5])
        fields = body.split("=")
        if link[2] or link[4]:
            for start in range(0, len(fields) - 5, 6):
                yield Song(_title(fields[start]), fields[start + 5], fields[start + 3])
            continue
        last = -1
        for at, music in enumerate(fields):
            if _SCRAMBLED in music:  # empty fields look like the "===" between songs
                about = fields[max(last + 1, at - _BEFORE_MUSIC) : at]
                title, last = next(filter(None, about), ""), at
                music = _unscrambled(music.partition(_SCRAMBLED)[2])
                yield Song(_title(title), music, "".join(about[-2:-1]))


def _title(text: str) -> str:
    """The app files "The Kicker" as "Kicker, The"."""
    return re.sub(r"^(.*), (The|A|An)$", r"\2 \1", text.strip())


def _unscrambled(music: str) -> str:
    """In each block but a short last one, two stretches are mirrored about the middle."""
    parts, at = [], 0
    while len(music) - at > _BLOCK + 1:
        block = music[at : at + _BLOCK]
        mirror = block[::-1]
        parts += [mirror[:5], block[5:10], mirror[10:24], block[24:26], mirror[26:40]]
        parts += [block[40:45], mirror[45:]]
        at += _BLOCK
    plain = "".join(parts) + music[at:]
    return plain.replace("XyQ", "   ").replace("LZ", " |").replace("Kcl", "| x")


@dataclass(slots=True)
class _Bar:
    marks: Marks = field(default_factory=Marks)
    cells: list[int] = field(default_factory=list)
    copies: int = 0  # the bar this many back
    blanks: int = 0  # cells before any chord
    begun: bool = False  # by a bar line that opens a bar, and is not just the last one's end


def parse_ireal(title: str, music: str, key: str = "") -> Chart:
    if len(music) > _LONGEST_SONG:
        raise ForechordError(f"it is over the limit of {_LONGEST_SONG:,} characters")
    song, tokens = _Reader(), _TOKEN.findall(music)
    for token, following in zip(tokens, [*tokens[1:], ""]):
        song.read(token, following)
    song.finish()
    if not any(map(any, song.bars)):
        raise ForechordError("it has no chords")
    order, layout, doubts = play_out(song.marks, opens_with_pickup(song.bars, song.marks))
    bars, lengths = [song.bars[i] for i in order], [song.beat_lengths[i] for i in order]
    keys = () if (named := parse_key(key)) is None else (named,)
    return Chart(title, bars, (), lengths[layout.top], layout, doubts, lengths, keys)


class _Reader:
    def __init__(self) -> None:
        self.bars: list[tuple[int, ...]] = []
        self.marks: list[Marks] = []
        self.beat_lengths: list[float] = []
        self._bar, self._signature = _Bar(), (4, 4)
        self._owed = False  # the second bar of a two-bar repeat
        self._section = ""

    def read(self, token: str, following: str) -> None:
        sign, bar = token[0], self._bar
        if sign == " ":
            if bar.cells:
                bar.cells += [_HOLD] * len(token)
            else:
                bar.blanks += len(token)
        elif sign in "ABCDEFG":
            bar.cells.append(_label(token))
        elif sign in "pWn":
            bar.cells.append(N if sign == "n" else _HOLD)
        elif sign in "xr":
            bar.copies = 1 if sign == "x" else 2
        elif sign in "|[]{}Z":
            self._bar_line(sign, following)
        elif sign == "T" and len(token) == 3:
            top, bottom = (12, 8) if token == "T12" else (int(token[1]), int(token[2]))
            self._signature = max(top, 1), bottom if bottom in (2, 8) else 4
        else:
            self._sign(token, bar.marks)

    def _sign(self, token: str, marks: Marks) -> None:
        sign = token[0]
        if sign == "N" and token[1:] not in ("", "0"):
            marks.endings = (int(token[1]),)
        elif sign == "*" and token[1:].isalpha():
            marks.section = self._section = _SECTIONS.get(token[1], token[1])
        elif sign == "S":
            marks.segno = True
        elif sign == "U":  # the app's END
            marks.last = True
        elif sign == "Q" and self._bar.cells:
            marks.to_coda = True
        elif sign == "Q":
            marks.coda = True
        elif sign == "<":
            marks.read(re.sub(r"^\*\d\d", "", token[1:-1]))

    def _bar_line(self, sign: str, following: str) -> None:
        bar, marks = self._bar, self.marks
        if not (bar.cells or bar.copies) and bar.blanks:
            before_ending = following[:1] == "N" and following[1:] > "1"
            is_bar = bar.begun and sign in "|]}Z" and bar.blanks <= _WIDEST_BAR
            if self._owed:
                bar.copies = 2
            elif is_bar and not before_ending and self.bars:
                bar.cells = [_HOLD]
        if bar.cells or bar.copies:
            self._end_bar()
        after_end = not bar.begun and not (bar.cells or bar.copies or bar.blanks)
        self._bar.begun = sign in "[{" or (sign == "|" and not after_end)
        self._bar.blanks = 0
        if sign == "{":
            self._bar.marks.opens = True
        elif sign != "|" and marks:
            marks[-1].closes |= sign == "}"
            marks[-1].double = True
            if sign in "}]Z":
                marks[-1].take_late_words(self._bar.marks)

    def _end_bar(self) -> None:
        bar, second_half = self._bar, self._owed and not self._bar.cells
        if INTRO.match(self._section) and self.marks and self.marks[-1].double:
            bar.marks.section = bar.marks.section or self._section  # it lasts until the next
        self.bars.append(_beats(bar, self.bars, beats_in_bar(*self._signature)))
        self.marks.append(bar.marks)
        self.beat_lengths.append(beat_length(*self._signature))
        self._bar, self._owed = _Bar(), bar.copies == 2 and not second_half

    def finish(self) -> None:
        if self._bar.cells or self._bar.copies:
            self._end_bar()
        marks = self.marks
        if not marks:
            return
        marks[-1].take_late_words(self._bar.marks)
        signs = [bar for bar in marks if bar.to_coda or bar.coda]
        if len(signs) > 1:  # wherever in its bar each stands, the last is the coda itself
            for bar in signs:
                bar.coda, bar.to_coda = bar is signs[-1], bar is not signs[-1]
        if INTRO.match(self._section):  # no section follows, so a double bar must end it
            for bar in [bar for bar in marks if INTRO.match(bar.section)][1:]:
                bar.section = ""


@lru_cache(maxsize=4096)
def _label(token: str) -> int:
    try:
        return parse_label(token.replace("*", ""))
    except ForechordError:
        if "*" not in token:
            raise ForechordError(f"cannot read the chord {quoted(token)}") from None
        return parse_label(re.sub(r"\*.*\*", "", token))  # free text in place of a quality


def _beats(bar: _Bar, before: list[tuple[int, ...]], metre: int) -> tuple[int, ...]:
    if not bar.cells:
        source = before[-bar.copies] if len(before) >= bar.copies else (N,)
        return tuple(share_bar(source, metre))
    return _laid_out(tuple(bar.cells), before[-1][-1] if before else N, metre)


@lru_cache(maxsize=16384)
def _laid_out(cells: tuple[int, ...], last: int, metre: int) -> tuple[int, ...]:
    shares = [last := last if cell == _HOLD else cell for cell in cells]
    chords = [chord for chord, cell in zip(shares, cells) if cell != _HOLD]
    beats = share_bar(shares, metre)
    # Cells are layout. Where they don't line up with the beats, the chords share the bar.
    uneven = len(cells) != metre and len(chords) == 2 and len(cells) % 2
    if (uneven or not set(chords) <= set(beats)) and cells[0] != _HOLD:
        beats = share_bar(chords, metre)
    return tuple(beats)
