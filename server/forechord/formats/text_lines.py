"""Tells what each line of a text chart is. Some can only be told by the rest of the chart."""

import re
from dataclasses import dataclass
from enum import Enum, auto
from itertools import pairwise

from forechord.errors import ForechordError
from forechord.formats.text_words import (
    is_chord,
    is_chord_line,
    is_meant_as_chords,
    looks_like_a_chord,
    words_of,
)
from forechord.theory.marks import SECTION

LONGEST_LINE, LONGEST_CHART, MOST_LINES = 10_000, 1_000_000, 50_000


class Kind(Enum):
    BLANK = auto()
    HEADER = auto()  # the name is the header's, and the text its value
    SECTION = auto()  # the text is whatever follows the name, such as x2
    BARS = auto()  # these two may have a section's name too
    CHORDS = auto()  # with no bar lines
    DIRECTION = auto()
    PROSE = auto()


@dataclass(slots=True)
class Line:
    number: int
    kind: Kind
    text: str = ""
    name: str = ""
    doubt: str = ""


TIMES = r"(?:(?:repeat|play) )?(?:(?<![\w#])[x×] ?\d+\b|(?<![\w#/])\d+(?:[x×]| times)(?!\w))"
DIRECTION = re.compile(
    r"[(\[]?(?:\b(?:D\.? ?[CS]\b\.?|da capo|dal segno)(?: al \w+(?: end\w*\.?)?)?"
    rf"|\b(?:to )?coda\b:?|\bsegno\b|\bfine\b|𝄋|𝄌|{TIMES})[)\]]?",
    re.IGNORECASE,
)
_BARE_DC = re.compile(r"\b[Dd] [CScs]\b(?! al\b)")  # two chords, and no direction
_LOOKALIKES = str.maketrans(
    dict.fromkeys("│¦｜", "|")
    | {"‖": "||", "𝄆": "|:", "𝄇": ":|", "𝄎": "%", "…": ". . ."}
    | dict.fromkeys("\u200b\ufeff\u200e\u200f", "")
)
_HEADER = re.compile(r"\{?([^\W\d_][\w ]{2,20}?)\s*[:=]\s*(.*?)\}?")
_ABOUT = re.compile(
    r"title|key|tuning|composer|artist|tempo|style|capo|format|met(?:re|er)|time|words|music|by\b",
    re.IGNORECASE,
)
_NAMED = re.compile(r"\[([^\]|]+)\]:?|\(([^)|]+)\):?|([^\W\d_][\w' ’-]*(?:\(\w+\))?):(?=\s|$)")
_LETTER = re.compile(r"[A-Z][1-4]?['’]*")
_KEY = re.compile(r"[A-G][b#♭♯]? ?(?:m|-|min|minor|maj|major)?", re.IGNORECASE)
_NUMBERED = re.compile(r"\(?\d{1,3}(?:[.):]|(?= \|)) ?(?=\D)")
_RULE = re.compile(r"(?=.*(?:--|==|__|\*\*|``|——))[-|:=_*~+`–— ]*|\{\w+\}")
_CHORDPRO = re.compile(r"\[([A-G][^\]\s]{0,12})\] ?[^\W\d]|[^\W\d]\[([A-G][^\]\s]{0,12})\]")
_UNEVEN, _CLOSE = re.compile(r"\S(?:\t| {3,})[A-G]"), re.compile(r"\b[A-G]\S{0,2} [A-G]")
_COUNTED = re.compile(r"\([1-48]\)")
_LIST_OF_CHORDS = re.compile(r"chords?(?: used)?|shapes|voicings", re.IGNORECASE)
_OTHER_CHORDS = re.compile(r"(?:subs?|substitut\w+|alt|alternat\w+|or)\b", re.IGNORECASE)
_NTH_ENDING = re.compile(r"([1-4])(?:st|nd|rd|th) (?:ending|time)\W*?:? *(?=\|)", re.IGNORECASE)
# A section's name, with a count or a remark: "Chorus - 2x", "Intro (piano only):".
_QUALIFIED = re.compile(
    rf"(?:repeat )?({SECTION.pattern})(?: ?[-–])?(?: ?(\([^)]*\)|{TIMES}))? ?:?", re.IGNORECASE
)
UNKNOWN_LENGTHS = "chords over words don't say how long each lasts; write bars, as in | C | F G |"


def lines_of(text: str) -> list[Line]:
    if text.lstrip().startswith("{\\rtf"):
        raise ForechordError("it is rich text (RTF); save it as plain text")
    if len(text) > LONGEST_CHART or text.count("\n") > MOST_LINES:
        raise ForechordError(
            f"it is over the limit of {LONGEST_CHART:,} characters, or {MOST_LINES:,} lines"
        )
    written, uneven = [], set()
    text = text if text.isascii() else text.translate(_LOOKALIKES)
    for number, line in enumerate(text.splitlines(), 1):
        if len(line) > LONGEST_LINE:
            raise ForechordError(f"line {number}: over the limit of {LONGEST_LINE:,} characters")
        if "|" not in line and _UNEVEN.search(line) and _CLOSE.search(line):
            uneven.add(number)
        line = " ".join(line.split()).lstrip("> ")  # as an email quotes it
        if not line.startswith(("#", "//")):
            written.append((number, line.replace("[:", "|:").replace(":]", ":|")))
    barred = any("|" in line and not _is_about(line) for _, line in written)
    lines = [_line(number, line, barred) for number, line in written]
    _drop_numbers(lines, has_repeats=any(":|" in line.text.replace(" ", "") for line in lines))
    _name_lettered_lines(lines)
    _settle_lone_chords(lines, barred)
    _refuse_words_under_chords(lines)
    _set_lists_aside(lines)
    _doubt_lengths(lines, uneven)
    return lines


def _is_about(line: str) -> bool:
    return bool(_ABOUT.match(line.lstrip("{")) and _HEADER.fullmatch(line))


def _line(number: int, text: str, barred: bool) -> Line:
    if text[:2] == "| " and "--" not in text:  # as most are
        return Line(number, Kind.BARS, _without_comment(text))
    if not text or _RULE.fullmatch(text):
        return Line(number, Kind.BLANK)
    if (header := _HEADER.fullmatch(text)) and (_is_about(text) or text[0] == "{"):
        return Line(number, Kind.HEADER, header[2], header[1].lower())
    text = _without_comment(text)
    if "|" in text:
        return _barred_line(number, text)
    if DIRECTION.fullmatch(text) and not _BARE_DC.search(text):
        return Line(number, Kind.DIRECTION, text)
    if (inline := _CHORDPRO.search(text)) and is_chord(inline[1] or inline[2]):
        rest = DIRECTION.sub("", text[inline.end() - 1 :]).strip()
        if rest and not is_chord_line(rest):
            raise ForechordError(f"line {number}: it is ChordPro; {UNKNOWN_LENGTHS}")
    return _unbarred_line(number, text, barred)


def _without_comment(text: str) -> str:
    return re.sub(r"\s(#|//)\s[^|]*$", "", text) if "#" in text or "//" in text else text


def _barred_line(number: int, text: str) -> Line:
    if ending := _NTH_ENDING.match(text):
        return Line(number, Kind.BARS, f"|{ending[1]}. {text[ending.end() + 1 :]}")
    lead, _, bars = text.partition("|")
    if (qualified := _QUALIFIED.fullmatch(lead.strip())) and not is_chord_line(lead):
        return Line(number, Kind.BARS, f"|{bars}", f"{qualified[1]} {qualified[2] or ''}".strip())
    if named := _NAMED.match(text):
        return Line(number, Kind.BARS, text[named.end() :].strip(), _name(named))
    return Line(number, Kind.BARS, text)


def _name(named: re.Match[str]) -> str:
    return next(filter(None, named.groups())).strip()


def _unbarred_line(number: int, text: str, barred: bool) -> Line:
    named = _NAMED.match(text)
    rest = text[named.end() :].strip() if named else ""
    aside = named and named[2] and not (_LETTER.fullmatch(named[2]) or SECTION.match(named[2]))
    if named and not aside:
        if not rest or DIRECTION.fullmatch(rest):
            return Line(number, Kind.SECTION, rest, _name(named))
        is_section = not named[3] or SECTION.fullmatch(named[3]) or _LETTER.fullmatch(named[3])
        if is_meant_as_chords(_chords_in(rest)) and (is_section or len(words_of(rest)) > 1):
            return Line(number, Kind.CHORDS, rest, _name(named))
    if qualified := _QUALIFIED.fullmatch(text):
        return Line(number, Kind.SECTION, qualified[2] or "", qualified[1])
    if barred and _LETTER.fullmatch(text) and (text[0] in "AB" or not text[1:].isdigit()):
        return Line(number, Kind.SECTION, "", text)
    if is_meant_as_chords(_chords_in(text)):
        return Line(number, Kind.CHORDS, text)
    if header := _HEADER.fullmatch(text):
        return Line(number, Kind.HEADER, header[2], header[1].lower())
    return Line(number, Kind.PROSE, text)


def _chords_in(text: str) -> str:
    text = _NUMBERED.sub("", text, 1) if _NUMBERED.match(text) else text
    return without_directions(text)[0]


def without_directions(text: str) -> tuple[str, list[str]]:
    """The rest of the text, and the directions that were in it."""
    found = [words for words in DIRECTION.findall(text) if not _BARE_DC.search(words)]
    for words in found:
        text = text.replace(words, " ", 1)
    return text.strip(), found


def _drop_numbers(lines: list[Line], has_repeats: bool) -> None:
    """A number in the margin counts lines or bars, unless it can be a repeat's ending."""
    music = [line for line in lines if line.kind in (Kind.BARS, Kind.CHORDS)]
    from_the_top = bool(music and _NUMBERED.match(music[0].text))
    for line in music:
        if (number := _NUMBERED.match(line.text)) and (from_the_top or not has_repeats):
            if not from_the_top and number[0].startswith("1."):
                line.doubt = (
                    "1. is taken to number the line; a first ending needs a repeat sign, :|"
                )
            line.text = line.text[number.end() :]


def _name_lettered_lines(lines: list[Line]) -> None:
    """In `A | Dm7 | G7 |` the letter names a section, but in `A | D | E | A |` it is a chord."""
    led = [line for line in lines if line.kind is Kind.BARS and line.text[:1] not in "|:"]
    leads = [line.text.partition("|")[0].strip() for line in led]
    for line, lead in zip(led, leads):
        if _LETTER.fullmatch(lead) and not (is_chord(lead) or looks_like_a_chord(lead)):
            line.name, line.text = lead, line.text[len(lead) :].strip()
    if not leads or not all(map(_LETTER.fullmatch, leads)):
        return
    in_order = "ABCDEFGH".startswith("".join(dict.fromkeys(lead[0] for lead in leads)))
    stand_out = any(line.kind is Kind.BARS and line.text[:1] == "|" for line in lines)
    if not (in_order or stand_out) or not all(line.text.endswith("|") for line in led):
        return
    led = [line for line in led if line.text[:1] != "|"]
    # Lines are mostly of an even number of bars.
    even = [len(re.findall(r"\|+[^|:]", line.text.rstrip(":| "))) % 2 == 0 for line in led]
    are_names = 2 * sum(even) >= len(even)
    for line, is_even in zip(led, even):
        lead, _, bars = (part.strip() for part in line.text.partition("|"))
        comes_again = lead in bars.replace("|", " ").split()
        if is_even != are_names or not (are_names or comes_again):
            line.doubt = f"{lead} is taken for a {'section' if are_names else 'chord'}"
            line.doubt += f"; write [{lead}] for a section, or | {lead} | for a chord"
        if are_names:
            line.name, line.text = lead, line.text[len(lead) :].strip()


def _settle_lone_chords(lines: list[Line], barred: bool) -> None:
    """One chord on a line, ahead of the bars, is the key or the title."""
    content = [line for line in lines if line.kind is not Kind.BLANK]
    for at, line in enumerate(content[:-1]):
        if line.kind not in (Kind.CHORDS, Kind.BARS):
            continue
        if line.kind is Kind.BARS or line.name or len(words_of(line.text)) > 1:
            return
        later = (other for other in content[at + 1 :] if other.kind is Kind.CHORDS)
        in_rows = all(len(words_of(other.text)) > 1 for other in later)
        if _KEY.fullmatch(line.text) and (barred or (at and in_rows)):
            line.kind, line.name = Kind.HEADER, "key"
            line.doubt = "" if barred or " " in line.text else f"{line.text} is taken for the key"
        elif line.text.isalpha() and (barred or (in_rows and not _KEY.fullmatch(line.text))):
            line.kind = Kind.PROSE
        else:
            return


def _set_lists_aside(lines: list[Line]) -> None:
    music = [line for line in lines if line.kind in (Kind.BARS, Kind.CHORDS)]
    for line in music if len(music) > 1 else ():
        if line.kind is Kind.CHORDS and _LIST_OF_CHORDS.fullmatch(line.name):
            line.kind, line.doubt = Kind.BLANK, "it is taken for a list of the chords, and skipped"
        elif _OTHER_CHORDS.match(line.name):
            line.doubt = "these are read as more bars; start the line with # to leave them out"


def _doubt_lengths(lines: list[Line], unevenly_spaced: set[int]) -> None:
    for line in lines:
        is_one_a_bar = line.kind is Kind.CHORDS and "/" not in words_of(line.text)
        if is_one_a_bar and (
            line.number in unevenly_spaced or len(_COUNTED.findall(line.text)) > 1
        ):
            line.doubt = "each chord takes a bar, however it is spaced or counted; add bar lines"


def _refuse_words_under_chords(lines: list[Line]) -> None:
    for line, following in pairwise(lines):
        sung = following.kind is Kind.PROSE and " " in following.text
        if line.kind is Kind.CHORDS and sung and not is_meant_as_chords(following.text):
            raise ForechordError(f"line {line.number}: {UNKNOWN_LENGTHS}")
