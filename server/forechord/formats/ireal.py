"""iReal Pro links, alone or inside the HTML playlists that the app exports."""

import html
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from urllib.parse import unquote

from forechord.errors import ForechordError, quoted
from forechord.theory.alphabet import N, parse_label
from forechord.theory.bars import beat_length, beats_in_bar, share_bar
from forechord.theory.repeats import Marks, playing_order
from forechord.theory.score import Chart

LINK = re.compile(r"""href=(["'])irealb(ook)?://(.*?)\1|irealb(ook)?://([^\r\n]*)""", re.DOTALL)
_SCRAMBLED = "1r34LbKcu7"
_BLOCK = 50
_LONGEST_SONG = 10_000
_TOKEN = re.compile(
    r"[A-GW][b#]?(?:sus|alt|add|maj|min|[-+^\dhob#])*(?:\*[^*|\s]*\*)?(?:/[A-G][b#]?)?"
    r"| +|<[^>]*>|\([^)]*\)|\*\w|T\d\d|N\d|[^,slYfU]"
)
_HOLD = -1


def songs(text: str) -> Iterator[tuple[str, str]]:
    """The title and music of each song in each link."""
    for link in LINK.finditer(text):
        body = unquote(html.unescape(link[3]) if link[1] else link[5])
        if link[2] or link[4]:
            fields = body.split("=")
            for start in range(0, len(fields) - 5, 6):
                yield _title(fields[start]), fields[start + 5]
            continue
        for song in body.split("==="):
            if _SCRAMBLED in song:
                music = song.partition(_SCRAMBLED)[2].partition("=")[0]
                yield _title(song.lstrip("=").partition("=")[0]), _unscrambled(music)


def _title(text: str) -> str:
    """The app files "The Kicker" as "Kicker, The"."""
    return re.sub(r"(.*), (The|A|An)$", r"\2 \1", text.strip())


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


def parse_ireal(title: str, music: str) -> Chart:
    if len(music) > _LONGEST_SONG:
        raise ForechordError(f"it is over the limit of {_LONGEST_SONG:,} characters")
    bars: list[tuple[int, ...]] = []
    marks: list[Marks] = []
    bar, metre, owed = _Bar(), 4, False
    first_beat_length = 1.0
    for token in _TOKEN.findall(music + "|"):
        sign = token[0]
        if sign == " ":
            if bar.cells:
                bar.cells += [_HOLD] * len(token)
            elif owed:
                bar.copies = 2
        elif sign in "ABCDEFG":
            bar.cells.append(_label(token))
        elif sign in "|[]{}Z":
            if bar.cells or bar.copies:
                second_half = owed and not bar.cells
                bars.append(_beats(bar, bars, metre))
                marks.append(bar.marks)
                bar, owed = _Bar(), bar.copies == 2 and not second_half
            if sign == "{":
                bar.marks.opens = True
            elif sign != "|" and marks:
                marks[-1].closes |= sign == "}"
                marks[-1].double = True
        elif sign in "pWn":
            bar.cells.append(N if sign == "n" else _HOLD)
        elif sign in "xr":
            bar.copies = 1 if sign == "x" else 2
        elif sign == "T" and len(token) == 3:
            top, bottom = (12, 8) if token == "T12" else (max(int(token[1]), 1), int(token[2]))
            metre = beats_in_bar(top, bottom)
            if not bars and bottom in (2, 4, 8):
                first_beat_length = beat_length(top, bottom)
        elif sign == "N" and token[1:] not in ("", "0"):
            bar.marks.endings = (int(token[1]),)
        elif sign == "S":
            bar.marks.segno = True
        elif sign == "Q":
            seen = any(other.to_coda for other in marks)
            setattr(bar.marks, "coda" if seen else "to_coda", True)
        elif sign == "<":
            _comment(re.sub(r"^\*\d\d", "", token[1:-1]), bar.marks)
    if marks:  # a direction may stand after the last bar line
        marks[-1].jump = marks[-1].jump or bar.marks.jump
    _move_to_section_ends(marks)
    if not any(map(any, bars)):
        raise ForechordError("it has no chords")
    return Chart(
        title, [bars[index] for index in playing_order(marks)], beat_length=first_beat_length
    )


def _move_to_section_ends(marks: list[Marks]) -> None:
    """A long direction is written a bar or so early, to fit. It acts at the next double bar."""
    for index, bar in enumerate(marks):
        ends = (later for later in marks[index : index + 4] if later.double)
        if bar.jump and not bar.double and (end := next(ends, None)):
            end.jump, end.jump_ending, bar.jump = bar.jump, bar.jump_ending, ""


def _comment(words: str, marks: Marks) -> None:
    # Other remarks about jumps ("D.C. on cue", "take coda last time") are for the players.
    if re.search(r"D\.[CS]\. al|^\s*Fine\s*$|^\s*\d+x\s*$", words):
        marks.read(words)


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
