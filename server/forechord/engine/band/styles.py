"""The band's rhythms.

A bar is made of cells of two, three or four beats, and a pattern has a letter for each half beat
of a cell. In all of them `.` is a rest, and `-` holds the note before.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

# General MIDI's drums.
KICK, RIM, SNARE, HAT, FOOT, CRASH, RIDE = 36, 37, 38, 42, 44, 49, 51
HIGH_TOM, LOW_TOM, FLOOR_TOM = 48, 45, 43

Patterns = Mapping[int, Sequence[str]]  # by the beats in a cell


class Drum(NamedTuple):
    """`X` is an accent, `x` a plain stroke, `o` a ghost, and `?` a ghost now and then."""

    pitch: int
    velocity: int
    patterns: Patterns


@dataclass(frozen=True, slots=True)
class Style:
    swings: bool
    bass_program: int  # General MIDI's, from 1
    comping_program: int
    comping_velocity: int  # under the player, and in balance on that sound
    bass: Patterns  # `W` walks, `s` skips, `R` is the root, `F` the fifth, and `a` leads on
    comping: Patterns  # `x` strikes
    sparse: Patterns  # comping for a busy player
    marks_changes: bool  # the comping strikes each new chord, whatever its pattern
    drums: Sequence[Drum]
    fill_beats: int


def _cells(four: str, three: str, two: str) -> Patterns:
    return {4: four.split(), 3: three.split(), 2: two.split()}


SWING = Style(
    swings=True,
    bass_program=33,  # acoustic bass
    comping_program=27,  # jazz guitar, which keeps out of a piano's way
    comping_velocity=58,
    bass=_cells(
        "W-W-W-W- W-W-W-W- W-W-W-W- W-W-WsW- W-WsW-W- W-W-W-Ws",
        "W-W-W- W-W-W- W-WsW- W---W-",
        "W-W- W-W- WsW-",
    ),
    comping=_cells(
        "x-.x.... x--x.... .x..x-.. ..x..x.. x-...x-- ...x...x .x...x.. x-..x-.x ..x-...x",
        "x-.x.. .x..x. ..x.x. x--x-- .x...x",
        "x-.. .x.. x..x ..x.",
    ),
    sparse=_cells(
        "x-...... ...x.... .x...... .......x ........", "x-.... ..x... ......", "x... ...."
    ),
    marks_changes=False,
    drums=(
        Drum(
            RIDE, 76, _cells("x.Xox.Xo x.Xox.Xo x.X.x.Xo x.XoxoX.", "X.xox. X.xoxo X.x.xo", "x.Xo")
        ),
        Drum(FOOT, 66, _cells("..x...x.", "..x.x. ..x...", "..x.")),
        Drum(SNARE, 78, _cells(".?.?.?.? ...x.?.. .?...x.? .....?.X", ".?.?.? ...x..", ".?.?")),
        Drum(KICK, 80, _cells("o.o.o.o. o...o... o.o.o..X x..x....", "x..... o....x", "o...")),
    ),
    fill_beats=2,
)
BALLAD = Style(
    swings=True,
    bass_program=33,
    comping_program=5,  # electric piano
    comping_velocity=44,
    bass=_cells("R---F--- R---F-a- R---F--a R--sF---", "R----- R---a- R---F-", "R--- R-a-"),
    comping=_cells("x------- x---x--- x--x---- x-----x-", "x----- x-x--- x---x-", "x--- x-x-"),
    sparse=_cells("x-------", "x-----", "x---"),
    marks_changes=True,
    drums=(
        Drum(RIDE, 64, _cells("x.x.x.x. x.x.x.xo x.xox.x.", "x.x.x. x.xox.", "x.x.")),
        Drum(FOOT, 64, _cells("..x...x.", "..x.x.", "..x.")),
        Drum(SNARE, 56, _cells("..o...o? ......o.", "...?.. ......", "...?")),
        Drum(KICK, 54, _cells("x....... x..?....", "x.....", "x...")),
    ),
    fill_beats=1,
)
BOSSA = Style(
    swings=False,
    bass_program=33,
    comping_program=25,  # nylon guitar
    comping_velocity=58,
    bass=_cells("R--RF--F R--RF--a R--FF--a R---F--a", "R--RF- R--F-a", "R--F R--a"),
    comping=_cells(
        "x-x--x-x x-.x-.x- .x-.x-x- x-x-.x-. x--x-x-.", "x-x--x x-.x-. .x-x-.", "x-.x x-x-"
    ),
    sparse=_cells("x--x---- x----x--", "x--x--", "x---"),
    marks_changes=True,
    drums=(
        Drum(HAT, 66, _cells("xoXoxoXo", "Xoxoxo", "xoXo")),
        Drum(RIM, 74, _cells("x..x..x. ..x..x..", "x..x.. ..x..x", "x..x ..x.")),
        Drum(KICK, 54, _cells("x..ox..o", "x..ox.", "x..o")),
    ),
    fill_beats=1,
)
POP = Style(
    swings=False,
    bass_program=34,  # fingered electric bass
    comping_program=5,
    comping_velocity=48,
    bass=_cells("R--RR--- R--RR-a- R--RR-Fa R--RR--R", "R----- R--RF- R---a-", "R--R R-a-"),
    comping=_cells(
        "x-x-x-x- x--x--x- x---x--x x--x-x-- x---x---", "x-x-x- x--x-- ..x-x-", "x-x- x--x"
    ),
    sparse=_cells("x------- x---x---", "x-----", "x---"),
    marks_changes=True,
    drums=(
        Drum(HAT, 68, _cells("XoxoXoxo XoXoXoXo", "Xoxoxo", "Xoxo")),
        Drum(SNARE, 78, _cells("..X...X. ..X...X? ..X..?X.", "....X. ..x.x.", "..X.")),
        Drum(KICK, 70, _cells("X..ox... X..xx... X...xo.. X..ox..o", "X..... X..o..", "X..o")),
    ),
    fill_beats=2,
)
STYLES = {"swing": SWING, "ballad": BALLAD, "bossa": BOSSA, "pop": POP}
