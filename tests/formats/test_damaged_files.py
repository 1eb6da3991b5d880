"""Sound files with a few slips in them, so that each reader is tried beyond its first check."""

import io
import json
import re
import zipfile
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from forechord import ForechordError, offline
from forechord.config import read_options
from forechord.engine import events
from forechord.engine.book.book import Book
from forechord.engine.settings import Settings
from forechord.formats.book import read_charts, read_set_list
from forechord.formats.midi import midi_bytes
from forechord.formats.musicxml_writer import musicxml_bytes
from forechord.formats.recording import event_line, header_line, read_recording
from forechord.formats.scores import read_score
from forechord.formats.style import read_style, style_bytes
from forechord.theory.score import Note, Score
from forechord.theory.spelling import jazz_symbol
from forechord.theory.symbols import parse_chord
from support import KETTLE, TRAM

RELEASED = Path(__file__).parent.parent / "released"
WORD = re.compile(rb"\d+(?:\.\d+)?|[A-Za-z]+|.", re.DOTALL)
NUMBERS = [b"0", b"1", b"-1", b"3", b"33", b"0.001", b"1e-300", b"999999999", b"nan", b"9" * 5000]
STRAYS = [b"", b"\n", b"\0", b"\xff", b"null", b"[]", b"\\u0000", *(x.encode() for x in "²٣ßİ♭𝄌")]

TYPED = b"""Slow Boat
Eb
Key: G | Time: 3/4
Intro (piano only): | Eb | Ab |
[Verse] x2
| G/// D - C | Em7 (b5) | %% | (hold)
[Chorus]
A |: G |
1st ending: | D :|
2nd ending: | C Fine | E D.C. al 2nd ending |
Repeat Verse
"""
UNBARRED = b"Lantern\nD minor\nChords used: G C D\nVerse: G-C-D7 x2\nChorus\n1. G / / / D / C /\n"
IREAL = (
    b"irealbook://Tram, The=Us=Swing=C-=n=[*iT34Eb   ]{*AT44SC^7 A-7 |N1D-7 G7*b9* Q }|N2sF,G,lC/E"
    b"<Fine>  ][*B x  | r |   |pp(Db7)n <3x>|UW/C<D.S. al Coda>   ]Y[QF   Z"
)
ABC = b"""X:1
T:Peat
M:6/8
L:1/8
Q:3/8=100
P:(AB)2A
K:Edor
P:A
B|:S"Em"EFE (3BAB B|"D/f+"{g}G>EG [Bd]2A-|1"Gd"A3 z3:|2"^To Coda"d6||
P:B
[M:2/4][K:G]"C"c4!fine!|Z2|[V:1]g4 & C4|!D.S.!^F4|]
"""
SIGNS = b"""<barline location="left"><repeat direction="forward"/></barline>
<direction><direction-type><segno/></direction-type><sound tempo="90"/></direction></measure>
<measure><attributes><measure-style><measure-repeat type="start">1</measure-repeat></measure-style>
</attributes><barline><ending number="1" type="start"/><repeat direction="backward" times="2"/>
</barline></measure><measure><forward><duration>36</duration></forward>
<barline><ending number="2" type="start"/></barline>
<direction><direction-type><words>D.S. al Fine</words></direction-type></direction></measure>"""
MELODY = [Note(2, 4, 60), Note(4, 4.5, 66), Note(5, 8, 67)]
CHORDS = [(0, parse_chord("C7b9/E")), (4, parse_chord("F#m7b5"))]
SHEET = musicxml_bytes(Score("Air", [3] * 3, MELODY, CHORDS), 7).replace(b"</measure>", SIGNS, 1)
INPUTS = [
    events.Tempo(90),
    events.Beat(1, 51, "osc"),
    events.KeyNote(60, 80, True, "Piano"),
    events.MidiClock(events.ClockMessage.SONG_POSITION, 8, "DAW"),
    events.Button.TAP,
    events.Plan(3, (events.Sound(-0.5, 1.25, 60, 70),)),
    events.Mix("bass", "level", 90),
]
ENGINE = Settings(mix=(("bass", "level", 90),), practise=(("loop", 1, 4),)).with_agents(["one"])
SETUP = {"model": "recall", "style": "jazz", "book": ["charts"], "set_list": None}
RECORDING = header_line(SETUP | {"engine": ENGINE._asdict()}) + b"".join(
    event_line(time, event) for time, event in enumerate(INPUTS)
)


def released(name):
    return (RELEASED / name).read_bytes()


def mistyped(rng, *texts):
    words = WORD.findall(rng.choice(texts))
    for _ in range(rng.randint(1, 4)):
        at, other = rng.randrange(len(words)), rng.randrange(len(words))
        numbers = [index for index, word in enumerate(words) if word[:1].isdigit()]
        match rng.randrange(6):
            case 0 | 1:
                words[rng.choice(numbers or [at])] = rng.choice(NUMBERS)
            case 2:
                words[at] = rng.choice(STRAYS)
            case 3:
                words[at] = words[other]
            case 4:
                words[at:at] = words[other : other + rng.randint(1, 8)]
            case 5:
                words[at] = words[at][:20] * rng.choice((0, 0, 2, 3000))
    return b"".join(words)


def corrupted(rng, *contents):
    content = bytearray(rng.choice(contents))
    for _ in range(rng.randint(1, 3)):
        at = rng.randrange(len(content))
        content[at] = rng.choice((0, 1, 12, 14, 93, 127, 255, rng.randrange(256)))
    return bytes(content)


def edited_sheet(rng):
    """It stays well-formed, but has other values or lacks some elements."""
    parts = re.split(rb'((?<=>)[^<\s][^<]*|(?<==")[^"]*)', SHEET.partition(b"?>")[2])
    for _ in range(rng.randint(1, 4)):
        parts[rng.randrange(1, len(parts), 2)] = rng.choice([b"", *NUMBERS, *parts[1::2]])
    tag = rng.choice(re.findall(rb"<([\w-]+)", SHEET))
    return re.sub(rb"<%s>.*?</%s>" % (tag, tag), b"", b"".join(parts), count=1, flags=re.DOTALL)


def zipped(content, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", method) as archive:
        archive.writestr(zipfile.ZipInfo("score.xml"), content, method)
    return buffer.getvalue()


def edited_style(rng):
    manifest, tables = read_style(RELEASED / "style.npz")[:2]
    name = rng.choice(sorted(tables))
    rows = tables[name]
    odd = [rows[:0], rows[:1], rows[0], rows[None], rows[:, :2], -rows, 0 * rows, rows / 2]
    with suppress(ValueError):
        manifest = dict(json.loads(mistyped(rng, json.dumps(manifest).encode())))
    return style_bytes(manifest, tables | {name: rng.choice([rows, *odd])})


def as_book(path):
    charts = list(read_charts([path], lambda _: None, melodies=True))
    assert all(chart.chorus and all(chart.bars) for chart in charts)
    Book(charts)


def as_set_list(path):
    Book([KETTLE, TRAM], read_set_list(path))


def as_recording(path):
    header, inputs = read_recording(path, lambda _: None)
    offline.Setup.of(path, header)
    list(inputs)


def as_style(path):
    assert all(rows.shape[1:] == (5,) for rows in read_style(path).tables.values())


def as_config(path):
    known = re.findall(r"^\w+", released("gig.toml").decode().replace("-", "_"), re.MULTILINE)
    read_options(path, [*known, "metre"], ["send", "also", "book"], ["rootless", "stage"])


def as_symbol(path):
    jazz_symbol(parse_chord(path.read_bytes().decode(errors="replace")))


BAND = midi_bytes([("Melody", MELODY), ("Chords", MELODY)], [1, 3, 2], 90, [1, 1, 1.5])
SLATE, OLD_TAKE = released("charts/slate-stairs.txt"), released("take.jsonl")[:600]
FILES = {
    "chart.txt": (as_book, lambda rng: mistyped(rng, SLATE, TYPED, UNBARRED)),
    "ireal.html": (as_book, lambda rng: mistyped(rng, IREAL)),
    "tune.abc": (as_book, lambda rng: mistyped(rng, ABC)),
    "sheet.xml": (as_book, edited_sheet),
    "sheet.mxl": (as_book, lambda rng: corrupted(rng, zipped(SHEET))),
    "tune.mid": (as_book, lambda rng: corrupted(rng, BAND, released("low-tide.mid"))),
    "set.txt": (as_set_list, lambda rng: mistyped(rng, b"1. Kettle Blues (Bb)\n2) tram - F#m\n")),
    "take-1.jsonl": (as_recording, lambda rng: mistyped(rng, OLD_TAKE)),
    "take-2.jsonl": (as_recording, lambda rng: mistyped(rng, RECORDING)),
    "edited.npz": (as_style, edited_style),
    "corrupted.npz": (as_style, lambda rng: corrupted(rng, released("style.npz"))),
    "gig.toml": (as_config, lambda rng: mistyped(rng, released("gig.toml"))),
    "symbol": (as_symbol, lambda rng: mistyped(rng, b"Bbm7(b5,add11)/E", b"F#:maj9(*3,b13)/5")),
}


def test_the_charts_are_sound_before_they_are_damaged(tmp_path):
    sound = {"a.txt": TYPED, "b.txt": UNBARRED, "c.html": IREAL, "d.abc": ABC, "e.xml": SHEET}
    for name, content in sound.items():
        (tmp_path / name).write_bytes(content)
    assert len(list(read_charts([tmp_path], pytest.fail))) == len(sound)


@pytest.mark.parametrize("name", FILES)
@given(rng=st.randoms(use_true_random=True))
def test_a_damaged_file_is_read_or_refused(tmp_path, name, rng):
    read, damaged = FILES[name]
    (tmp_path / name).write_bytes(damaged(rng))
    with suppress(ForechordError):
        read(tmp_path / name)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.mxl", zipped(SHEET, zipfile.ZIP_BZIP2), "ordinary zip"),
        ("a.xml", SHEET.replace(b"<divisions>12", b"<divisions>1e-12"), "longer than the limit"),
        ("a.html", b"irealbook://" + b"a" * 10**6 + b"=Us=Swing=C=n=[ Z", "no chords"),
        ("a.txt", (b"-" * 9000 + b"?\n") * 100, "no chords"),
    ],
    ids=["another packing", "an endless note", "an endless title", "long rules"],
)
def test_what_would_fill_memory_or_take_minutes_is_refused(tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(ForechordError, match=cause):
        as_book(tmp_path / name)


def test_an_abc_field_cannot_pass_for_a_marker(tmp_path):
    (tmp_path / "a.abc").write_text("X:1\nR:[I:MIDI control 9 9]\nK:C\nC8|D8:|\n")
    melody = read_score(tmp_path / "a.abc").melody
    assert melody == [Note(4 * bar, 4 * bar + 4, (60, 62)[bar % 2]) for bar in range(4)]


def test_a_name_that_no_file_can_have_is_refused():
    with pytest.raises(ForechordError, match="no file can have"):
        read_style(Path("a\0.npz"))
