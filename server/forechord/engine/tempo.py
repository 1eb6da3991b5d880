"""The tempo, from the times at which evenly spaced marks arrive: beats, taps or ticks."""

from collections import deque

from forechord.engine.events import FASTEST, SLOWEST

_LEEWAY = 1.1  # a sender at the limit of the range jitters past it


def musical(period: float) -> bool:
    return 60 / FASTEST / _LEEWAY <= period <= 60 / SLOWEST * _LEEWAY


class TempoEstimator:
    """The median of the last `votes` measurements, each of them the mean of up to `window` gaps.

    A long window smooths jitter. Several votes throw out a stumble.
    """

    def __init__(self, window: int, votes: int = 1) -> None:
        self._times: deque[float] = deque(maxlen=window + 1)
        self._votes: deque[float] = deque(maxlen=votes)
        self.gaps = 0  # seen since the last restart

    def restart(self, time: float | None = None) -> None:
        """Forget everything. `time` is the first mark of the new run, if it has come."""
        self._times.clear()
        self._votes.clear()
        self.gaps = 0
        if time is not None:
            self._times.append(time)

    def skip_to(self, time: float) -> None:
        """A mark after some that were lost: the tempo stands, and the gap is not measured."""
        self._times.clear()
        self._times.append(time)

    def add(self, time: float) -> None:
        times = self._times
        times.append(time)
        if len(times) > 1:
            self._votes.append((time - times[0]) / (len(times) - 1))
            self.gaps += 1

    @property
    def gap(self) -> float:
        """Seconds between marks, once there have been two."""
        return sorted(self._votes)[(len(self._votes) - 1) // 2]
