"""The engine's options."""

from typing import NamedTuple

from forechord.engine.events import FASTEST, LONGEST_BAR, SLOWEST
from forechord.theory.alphabet import ALPHABETS

CLOCKS = ("auto", "osc", "midi", "tap", "internal", "link")


class Settings(NamedTuple):
    alphabet: int = 169
    clock: str = "auto"
    tempo: float = 120.0
    metre: int | None = None  # inferred
    count_in: int = 1  # bars
    latency: float = 0.0  # milliseconds by which beats are sounded early
    coast: int | None = None  # beats; by default 8 on MIDI clock and none on OSC
    rootless: bool = False  # a close chord may be the top of another

    def checked(self) -> "Settings":
        """For settings that come from a file."""
        if not (
            self.alphabet in ALPHABETS
            and self.clock in CLOCKS
            and SLOWEST <= self.tempo <= FASTEST
            and self.metre in (None, *range(1, LONGEST_BAR + 1))
            and self.count_in in range(9)
            and abs(self.latency) <= 1000
            and self.coast in (None, *range(65))
        ):
            raise ValueError(self)
        return self._replace(
            alphabet=int(self.alphabet),
            metre=self.metre and int(self.metre),
            count_in=int(self.count_in),
        )
