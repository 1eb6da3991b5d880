"""Musical time as plain values."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Grid:
    """Beats at a steady tempo. Each time is worked out from one origin, so errors never add up."""

    beat: float
    time: float  # of that beat
    period: float  # seconds

    def time_of(self, beat: float) -> float:
        return self.time + (beat - self.beat) * self.period

    def beat_at(self, time: float) -> float:
        return self.beat + (time - self.time) / self.period


@dataclass(frozen=True, slots=True)
class Pulse:
    """A beat as it falls."""

    time: float
    period: float  # seconds, as expected when it fell
    beat: int  # from 0; in a count-in, minus the clicks that are left
    bar: int
    position: int
    metre: int
    held: bool = False  # by a fermata, so that the bar and the form wait
    sureness: float = 1.0  # that there really is a beat here
    label: int | None = None  # a chord that came with it
    from_top: bool = False  # the tune begins again here
    late: bool = False  # it fell while the process was frozen, so it is too late to act on
    missed: bool = False  # late, and nothing is known of what was played on it
    beat_length: float = 1.0  # in quarter notes, as a cued chart has it

    @property
    def counting_in(self) -> bool:
        return self.beat < 0

    @property
    def tempo(self) -> float:
        return 60 / self.period

    @property
    def rough_sureness(self) -> int:
        """In per cent, by tens, so that a display of it does not flicker."""
        return 10 * round(10 * self.sureness)
