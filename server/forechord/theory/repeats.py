"""Plays out repeats, endings, codas, D.C. and D.S., for every format that has them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from forechord.errors import ForechordError

MOST_BARS = 10_000
_TIMES = re.compile(r"(?:^|[\s(])(?:[x×]\s?(\d+)|(\d+)\s?[x×])(?=$|[\s)])", re.IGNORECASE)
_JUMP = re.compile(r"\b(d\.? ?c\b|da capo)|\b(d\.? ?s\b|dal segno)", re.IGNORECASE)


@dataclass(slots=True)
class Marks:
    """The signs on one bar."""

    opens: bool = False
    closes: bool = False
    times: int = 0  # through the repeat, if it says
    endings: tuple[int, ...] = ()  # on the first bar of an ending
    segno: bool = False
    coda: bool = False  # starts here
    to_coda: bool = False  # after this bar
    fine: bool = False
    jump: str = ""  # capo or segno
    jump_ending: int = 0
    double: bool = False

    def read(self, words: str) -> bool:
        """Take a direction such as `D.S. al Coda` or `3x`; says whether it was one."""
        plain = words.strip(" ()[].:").lower()
        if jump := _JUMP.search(words):
            self.jump = "capo" if jump[1] else "segno"
            ending = re.search(r"al (\d)", plain)
            self.jump_ending = int(ending[1]) if ending else 0
        elif times := _TIMES.search(words):
            self.times = int((times[1] or times[2])[:6])
        elif plain in ("to coda", "al coda"):
            self.to_coda = True
        elif plain in ("coda", "segno", "fine", "𝄌", "𝄋"):
            setattr(self, {"𝄌": "coda", "𝄋": "segno"}.get(plain, plain), True)
        else:
            return False
        return True


def playing_order(bars: Sequence[Marks]) -> list[int]:
    """The bars of one chorus. A coda that no D.C. or D.S. leads to ends the last chorus only."""
    codas = [index for index, bar in enumerate(bars) if bar.coda]
    leaves = {index for index, bar in enumerate(bars) if bar.to_coda}
    if not leaves and len(codas) > 1:  # the same sign is used for both ends of the leap
        leaves = {codas[0] - 1}
    coda = codas[-1] if codas and leaves and codas[-1] > min(leaves) else None
    end = coda if coda is not None and not any(bar.jump for bar in bars) else len(bars)
    endings = [index for index, bar in enumerate(bars) if bar.endings]

    order: list[int] = []
    at = start = times = 0
    turn, jump, in_ending, last_ending = 1, None, False, False
    while at < end:
        bar = bars[at]
        if bar.opens and at != start:
            start, turn, times, in_ending, last_ending = at, 1, 0, False, False
        if bar.endings:
            group = _ending_group(bars, endings, at)
            wanted = turn if jump is None else jump.jump_ending or max(bars[group[-1]].endings)
            if jump is None and times > max(bars[group[-1]].endings):
                wanted = 1 if turn < times else max(bars[group[-1]].endings)
            later = (index for index in endings if index >= at and wanted in bars[index].endings)
            at = next(later, _past_close(bars, at)) if wanted not in bar.endings else at
            if at >= end:
                break
            bar, in_ending = bars[at], True
            last_ending = not bar.endings or (
                at >= group[-1] and turn > 1 and wanted >= max(bar.endings)
            )
        order.append(at)
        if len(order) > MOST_BARS:
            raise ForechordError(f"with its repeats it is over the limit of {MOST_BARS:,} bars")
        times = bar.times or times
        at += 1
        if jump and (bar.fine or (jump.jump_ending and in_ending and bar.double and coda is None)):
            break
        if jump and coda is not None and at - 1 in leaves:
            at, start, turn, jump, coda, in_ending = coda, coda, 1, None, None, False
        elif bar.closes and jump is None and not last_ending and (in_ending or turn < (times or 2)):
            at, turn, in_ending = start, turn + 1, False
        elif bar.jump and jump is None and order.count(at - 1) <= turn:
            segno = next((index for index, other in enumerate(bars) if other.segno), 0)
            at, jump, in_ending = segno if bar.jump == "segno" else 0, bar, False
        elif bar is jump:
            jump = None
            if coda is None:
                break
        elif bar.closes:
            start, turn, times, in_ending, last_ending = at, 1, 0, False, False
    return order or list(range(len(bars)))


def _ending_group(bars: Sequence[Marks], endings: list[int], first: int) -> list[int]:
    """Endings that follow one another, each after the repeat sign of the one before."""
    group = [first]
    for index in endings[endings.index(first) + 1 :]:
        if _past_close(bars, group[-1]) != index:
            break
        group.append(index)
    return group


def _past_close(bars: Sequence[Marks], first: int) -> int:
    return next((index + 1 for index in range(first, len(bars)) if bars[index].closes), len(bars))
