"""Splits an ABC tune in two: its notes, straight through, and the signs that stand among them.

abc2midi reads the notes, with a marker in the place of each sign. So it says when each sign comes,
and the repeats and jumps are read as those of every other format are.
"""

import re
from collections.abc import Sequence
from enum import Enum, auto
from fractions import Fraction
from typing import NamedTuple

from forechord.errors import ForechordError, quoted
from forechord.formats.abc2midi import MARKER, MOST_MARKERS, marker, marker_number
from forechord.theory.chord import pitch_class
from forechord.theory.spelling import with_relative_minor


class Kind(Enum):
    BAR_LINE = auto()
    ENDING = auto()
    CHORD = auto()  # or any other quoted text
    WORDS = auto()
    METRE = auto()
    PART = auto()


class Sign(NamedTuple):
    kind: Kind
    text: str
    line: int


FIELD = re.compile(r"([A-Za-z+]) ?:(?![|:])\s*(.*)")
_TURNS = r"\d{1,2}(?:[,-]\d{1,2})*"
_TOKEN = re.compile(
    rf"""(?P<quoted>"[^"]*")
    |(?P<decoration>![^!\s|"]{{1,30}}!|\+[a-zA-Z.]{{2,30}}\+)
    |(?P<field>\[[A-Za-z]:[^\]]{{0,1000}}\])
    |(?P<bar>(?:\[?\|+\]?|:+(?=\[?\||:)|(?<=[|:\]]):+)+)(?P<turns>{_TURNS})?
    |\[(?P<ending>{_TURNS})
    |(?P<letter>[SO])
    |[ZX](?P<rests>\d{{0,3}})
    |(?P<overlay>&[^|:]*)
    |(?P<other>[^"!+\[|:SOZX&]+|.)""",
    re.VERBOSE,
)
_DIRECTIONS = {"S": "segno", "O": "coda", "dacapo": "D.C.", "dacoda": "To Coda"}
_DIRECTION = re.compile(r"segno|coda|fine|dacapo|dacoda|D\.?[CS].*", re.IGNORECASE)
_ABOUT_NOTES = "KLMQRUm"  # the other fields are about the tune
# Only these directives reach abc2midi. Others add notes of their own, or name files.
_DIRECTIVE = re.compile(r"%%(?:propagate-accidentals \w+|MIDI r?transpose -?\d{1,2})")
_SOLID = str.maketrans({"-": "", "z": "C"})
_ORNAMENTS = ("trill", "roll")  # the decorations that have notes
_PROSE = re.compile(r"[i-tw][a-z]|[a-z][i-tw]")  # these letters are neither notes nor decorations


class AbcText:
    def __init__(self, lines: Sequence[tuple[int, str]]) -> None:
        """Each line comes with its number in the file."""
        self.signs: list[Sign] = []
        self.doubts: list[str] = []
        self.signature = self._signature = 4, 4  # the header's, and the current one
        self.keys: tuple[int, ...] = ()
        self.part_order = ""
        self._unit = Fraction(0)  # the length of a plain note
        self._written = ["X:1", "T:tune", "%%MIDI chordattack 0"]
        self._in_body = self._has_music = self._after_gap = False
        self._voice: str | None = None  # the first, which is the tune
        self._in_voice, self._lost_chords = True, False
        self._line = 0
        for self._line, line in lines:
            self._read(line.strip())
        if not self._in_body:
            raise ForechordError("it has no K: line, which every ABC tune needs")
        self._written.append(self._sign(Kind.BAR_LINE, "|") + "|")

    @property
    def notes(self) -> str:
        return "\n".join([*filter(str.strip, self._written), ""])  # a blank line would end it

    @property
    def solid(self) -> str:
        """For the markers' times alone: abc2midi sends one too soon in a tie or after a rest."""
        lines = self.notes.split("\n")
        return "\n".join(
            line if FIELD.fullmatch(line) or line.startswith("%") else line.translate(_SOLID)
            for line in lines
        )

    @property
    def with_repeats(self) -> str:
        def restored(found: re.Match[str]) -> str:
            sign = self.signs[marker_number(found)]
            written = {Kind.BAR_LINE: f"{sign.text} ", Kind.ENDING: f"[{sign.text} "}
            return found[0].rstrip("|") + written.get(sign.kind, "")

        return re.sub(rf"{MARKER.pattern}\|?", restored, self.solid)

    def _read(self, line: str) -> None:
        if _DIRECTIVE.fullmatch(line):
            self._written.append(line)
        elif not line:
            self._after_gap = self._has_music
        elif not (line := re.sub(r"(?<!\\)%.*", "", line).strip()):
            return
        elif field := FIELD.fullmatch(line):
            self._field(field[1], field[2])
        elif self._in_body and not self._is_prose(line):
            if self._after_gap:
                self._doubt("a blank line ends an ABC tune, but the bars after it are read too")
            self._has_music, self._after_gap = True, False
            self._music(line)
        elif self._in_body or "|" in line:
            self._doubt(f"{quoted(line)} is not read as music")

    def _is_prose(self, line: str) -> bool:
        bare = "".join(token["other"] or "" for token in _TOKEN.finditer(line))
        words = _PROSE.findall(bare)
        return (self._after_gap or bool(words)) if "|" not in line else 6 * len(words) > len(bare)

    def _doubt(self, text: str) -> None:
        self.doubts.append(f"line {self._line}: {text}")

    def _field(self, name: str, value: str) -> None:
        value = MARKER.sub("?", value)  # or it would be taken for one of ours
        if name == "V":
            voice = value.partition(" ")[0]
            self._voice = self._voice or voice
            self._in_voice = voice == self._voice or not self._in_body
            if voice == self._voice:  # for its clef and transposition
                self._written.append(f"V:1 {value.partition(' ')[2]}")
        elif name == "P" and not self._in_body:
            self.part_order = value
        elif name == "P":
            self._in_voice = True
            self._written.append(self._sign(Kind.PART, value))
        elif name in _ABOUT_NOTES and self._in_voice:
            self._written.append(f"{name}:{value}")
            self._note_field(name, value)

    def _note_field(self, name: str, value: str) -> None:
        if name == "M":
            self._signature = read_signature(value)
            if self._in_body:
                self._written.append(self._sign(Kind.METRE, value))
        elif name == "L" and (unit := re.match(r"([1-9]\d?)(?: ?/ ?([1-9]\d{0,2}))?", value)):
            self._unit = Fraction(int(unit[1]), int(unit[2] or 1))
        elif name == "K" and not self._in_body:
            self._in_body, self.signature = True, self._signature
            self.keys = _keys(value)
            short = Fraction(*self.signature) < Fraction(3, 4)
            self._unit = self._unit or Fraction(1, 16 if short else 8)  # as the standard says

    def _music(self, line: str) -> None:
        parts: list[str] = []
        for token in _TOKEN.finditer(line.rstrip("\\")):
            if token["field"]:
                self._written.append("".join(parts))
                parts = []
                self._field(token[0][1], token[0][3:-1].strip())
            elif self._in_voice:
                parts.append(self._token(token))
            elif token["quoted"] and not self._lost_chords and token[0][1] in "ABCDEFG":
                self._lost_chords = True
                self._doubt("only the first voice's chords are read")
        self._written.append("".join(parts))

    def _token(self, token: re.Match[str]) -> str:
        if token["quoted"]:
            text = token[0][1:-1].strip()
            is_words = text[:1] in "^_<>@"
            return self._sign(Kind.WORDS, text[1:]) if is_words else self._sign(Kind.CHORD, text)
        if token["bar"]:
            ending = self._sign(Kind.BAR_LINE, token["bar"]) + "|"
            return ending + (self._sign(Kind.ENDING, token["turns"]) if token["turns"] else "")
        if token["ending"]:
            return self._sign(Kind.ENDING, token["ending"])
        if token["rests"] is not None:
            return self._bars_rest(int(token["rests"] or 1))
        name = token[0].strip("!+")
        if token["letter"] or (token["decoration"] and _DIRECTION.fullmatch(name)):
            return self._sign(Kind.WORDS, _DIRECTIONS.get(name, name))
        if token["overlay"] or token["decoration"] or token[0] in '":':
            return token[0] if name in _ORNAMENTS else ""
        return token[0].replace("x", "z")

    def _bars_rest(self, bars: int) -> str:
        top, bottom = self._signature
        length = Fraction(top, bottom) / self._unit
        rest = f"z{length.numerator}/{length.denominator}"
        return "".join(rest + self._sign(Kind.BAR_LINE, "|") + "|" for _ in range(bars - 1)) + rest

    def _sign(self, kind: Kind, text: str) -> str:
        self.signs.append(Sign(kind, text, self._line))
        if len(self.signs) > MOST_MARKERS:
            raise ForechordError(f"it is over the limit of {MOST_MARKERS:,} bar lines and chords")
        return marker(len(self.signs) - 1)


def read_signature(text: str) -> tuple[int, int]:
    found = re.match(r"\(?(\d{1,2}(?:\+\d{1,2})*)\)? ?/ ?(1|2|4|8|16|32)\b", text)
    if not found:
        if text.lower() not in ("c", "c|", "none", ""):
            raise ForechordError(f"cannot read the metre {quoted(text)}; write it like 3/4")
        return 4, 4
    top = sum(map(int, found[1].split("+")))
    if not 0 < top <= 32:
        raise ForechordError(f"cannot use the metre {quoted(text)}")
    return top, int(found[2])


def _keys(field: str) -> tuple[int, ...]:
    """With no mode, a minor tune is often given its relative major's letter."""
    found = re.match(r"([A-G][b#]?) ?(?i:(maj|ion|mix|lyd)|(m(?!id)|dor|phr|aeo|loc))?", field)
    if not found:
        return ()
    tonic, major, minor = pitch_class(found[1]), found[2], found[3]
    return (tonic + 12 * bool(minor),) if major or minor else with_relative_minor(tonic)
