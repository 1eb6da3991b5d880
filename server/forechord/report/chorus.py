"""One chorus of a tune, from the beats on which somebody was playing.

A clock runs on when the players stop, and the daemon then holds the last chord or goes on round the
form by itself. Neither says anything about the tune.
"""

from bisect import bisect_left
from collections import defaultdict, deque
from collections.abc import Mapping, Sequence
from itertools import groupby, takewhile
from operator import eq
from statistics import median_high
from typing import NamedTuple

import numpy as np

from forechord.engine.events import HeardFrom, Settled
from forechord.engine.listening.beat_notes import HINDSIGHT
from forechord.theory.alphabet import LABELS
from forechord.theory.folding import fold

Bar = tuple[int, ...]
# Nobody played these beats' chords: the daemon supplied them itself.
GUESSED = (HeardFrom.EXPECTED, HeardFrom.UNKNOWN, HeardFrom.SILENCE)
_LAST_RING = 2  # bars for which a last chord may be left to ring and still be part of the form
_STALL = 8  # bars: a chord held this much longer than in other choruses is a break
# How far to look for the same place in another chorus, so that a long take costs no more per bar.
_NEAREST_VISITS, _BARS_COMPARED = 16, 160


class Chorus(NamedTuple):
    bars: list[Bar]
    times: float  # that it was played


def chorus_of(beats: Sequence[Settled], from_reset: bool = True) -> Chorus:
    """If the form never came round twice, all that was played.

    The beats' numbers say where the top is only if they are the first since a reset.
    """
    played, evidence = _up_to_the_last_chord(_bars(beats)), evidence_of(beats)
    joined_late = from_reset and beats[0].beat > 0 and played[0][0] is beats[0]
    chorus = _folded(_without_stalls(played), evidence, joined_late)
    return chorus if chorus.times > 1 else _folded(_without_long_ending(played), evidence)


def evidence_of(beats: Sequence[Settled]) -> dict[int, np.ndarray | None]:
    """By the identity of each beat, and with hindsight wherever the take went on long enough."""
    counted = [beat for beat in beats if beat.source is not HeardFrom.HOLD]
    reread = {id(beat): later.reread for beat, later in zip(counted, counted[HINDSIGHT:])}
    return {id(beat): beat.evidence for beat in counted} | reread


def _folded(
    bars: Sequence[Sequence[Settled]],
    evidence: Mapping[int, np.ndarray | None],
    joined_late: bool = False,
) -> Chorus:
    width = max(map(len, bars))
    take = np.zeros((len(bars), width, LABELS), np.float32)
    for row, bar in zip(take, bars):
        row[: len(bar)] = [evidence[id(beat)] for beat in bar]
    labels, top, times = fold(take)
    visits = (bars[top + at :: len(labels)] for at in range(len(labels)))
    sizes = [median_high([len(bar) for bar in each] or [width]) for each in visits]
    chorus = deque(tuple(row[:size]) for row, size in zip(labels.tolist(), sizes))
    if joined_late and times > 1 and top <= 1:  # the clock has counted the beats that it missed
        chorus.rotate(round((bars[top][-1].beat + 1) / median_high(sizes)) - 1)
    return Chorus(list(chorus), times)


def _bars(beats: Sequence[Settled]) -> list[list[Settled]]:
    """Less any fermata, during which the form waits."""
    bars: list[list[Settled]] = []
    position = 0
    for beat in beats:
        if beat.source is not HeardFrom.HOLD:
            if beat.position <= position or not bars:
                bars.append([])
            bars[-1].append(beat)
            position = beat.position
    return bars


def _labels(bars: Sequence[Sequence[Settled]]) -> list[Bar]:
    return [tuple(beat.label for beat in bar) for bar in bars]


def _up_to_the_last_chord(bars: list[list[Settled]]) -> list[list[Settled]]:
    heard = [at for at, bar in enumerate(bars) if any(beat.source not in GUESSED for beat in bar)]
    return bars[min(heard, default=0) : max(heard, default=0) + 1 + _LAST_RING]


def _without_long_ending(bars: list[list[Settled]]) -> list[list[Settled]]:
    return bars[: _last_change(_chords(bars)) + _STALL]


def _last_change(chords: Sequence[Bar]) -> int:
    return max((at for at in range(1, len(chords)) if chords[at] != chords[at - 1]), default=0)


def _chords(bars: Sequence[Sequence[Settled]]) -> list[Bar]:
    """Each bar's chords in turn, so that a last bar which is cut short matches a whole one."""
    return [tuple(label for label, _ in groupby(bar)) for bar in _labels(bars)]


def _without_stalls(bars: list[list[Settled]]) -> list[list[Settled]]:
    chords, kept, start = _chords(bars), [], 0
    changes_from: dict[Bar, list[int]] = defaultdict(list)  # the bars that leave each chord
    for at in range(1, _last_change(chords)):  # the take's end cuts its last chord short
        if chords[at] != chords[at - 1]:
            changes_from[chords[at - 1]].append(at)
    for held, run in groupby(chords):
        meant = length = len(list(run))
        if start and len(held) == 1:
            meant = _meant_length(chords, start, length, changes_from[chords[start - 1]])
        kept += bars[start : start + meant]
        start += length
    return kept


def _meant_length(chords: Sequence[Bar], start: int, length: int, visits: Sequence[int]) -> int:
    """A chord symbol sounds until the next, so only other choruses tell a break from a long one."""
    is_last = start + length == len(chords)
    if length < _STALL and not is_last:
        return length
    usual = _length_elsewhere(chords, start, visits)
    if is_last:
        return min(length, _STALL if usual is None else usual)
    return usual if usual is not None and length >= usual + _STALL else length


def _length_elsewhere(chords: Sequence[Bar], start: int, visits: Sequence[int]) -> int | None:
    """For how many bars this chord is held at the same place in another chorus, if there is one.

    `visits` are the bars that come after the same chord as this one does.
    """

    def leading_to(bar: int) -> Sequence[Bar]:
        return chords[max(bar - _BARS_COMPARED, 0) : bar][::-1]

    def bars_alike_before(other: int) -> int:
        return sum(takewhile(bool, map(eq, leading_to(other), leading_to(start))))

    here = bisect_left(visits, start)
    nearest = visits[max(here - _NEAREST_VISITS, 0) : here + _NEAREST_VISITS]
    others = [other for other in nearest if other != start]
    if not others:
        return None
    same_place = range(max(others, key=bars_alike_before), len(chords))
    return sum(1 for _ in takewhile(lambda bar: chords[bar] == chords[start], same_place))
