"""Counts bars, and finds the bar line from the chord changes when nobody says where it is."""

from math import log

from forechord.theory.bars import middle_of_bar

_INFERRED_METRES = (3, 4, 5, 7)
_MEMORY = 0.9  # for each chord change
_MARGIN = 4.0  # the evidence, in nats, needed to move the bar line
_METRE_MARGIN = 6.0


def _evidence(position: int, metre: int) -> float:
    """How much likelier a chord change is at this position than at a random one."""
    middle = metre > 3 and position == middle_of_bar(metre)
    share = 0.7 if position == 1 else 0.24 if middle else 0.04 if metre > 3 else 0.15
    return log(share * metre)


class BarCounter:
    def __init__(self, metre: int | None) -> None:
        self.metre, self._stated = metre or 4, metre
        self.reset()

    def reset(self) -> None:
        self.bar = self.position = self._beats = self._since_change = 0
        self.metre = self._stated or 4
        self.upcoming = 1
        self.anchored = False  # a clock or the player has placed the bar line
        self._given = False
        self._scores: dict[tuple[int, int], float] = {}

    def set_metre(self, metre: int) -> None:
        self.metre = self._stated = metre
        self.upcoming = self.upcoming if self.upcoming <= metre else 1

    def locate(self, song_beat: int) -> None:
        """The next beat is this many after the top of the song."""
        bar, offset = divmod(song_beat, self.metre)
        self.bar, self.upcoming, self.anchored = bar + (offset > 0), offset + 1, True

    def downbeat(self, now: bool) -> None:
        """Make this beat, or the next, the first of a bar."""
        if now:
            self.bar += self.position != 1
            self.position = 1
        self.upcoming, self.anchored = 1 % self.metre + 1 if now else 1, True

    def advance(self, given: int) -> None:
        position = given or self.upcoming
        if given == 1 and (self._stated or (self._given and self.position > 1)):
            self.metre = self._stated or self.position
        elif position > self.metre:
            self.metre = position
        self.bar += position == 1 or not self.bar
        self.position, self.upcoming = position, position % self.metre + 1
        self._given = given > 0
        self._beats += 1

    def observe(self, changed: bool) -> None:
        """Whether the chord changed on the beat before the current one."""
        self._since_change += 1
        if not changed:
            return
        lasted, self._since_change = self._since_change, 0
        if self._given or self.anchored or lasted < 2:
            return
        metres = {self.metre} if self._stated else {self.metre, *_INFERRED_METRES}
        self._scores = {
            (metre, phase): _MEMORY * self._scores.get((metre, phase), 0)
            + _evidence((self._beats - 1 + phase) % metre + 1, metre)
            for metre in sorted(metres)
            for phase in range(metre)
        }
        current = self._scores[self.metre, (self.upcoming - 2 - self._beats) % self.metre]
        (metre, phase), best = max(self._scores.items(), key=lambda item: item[1])
        if best - current > (_MARGIN if metre == self.metre else _METRE_MARGIN):
            self.metre, self.upcoming = metre, (self._beats + 1 + phase) % metre + 1
