"""The forecasting models, stepped a beat at a time. A step never changes the state it is given."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol

import numpy as np

from forechord.engine.frames import Frame, next_frame
from forechord.theory.alphabet import HORIZON, LABELS, N, reduction


class Network(Protocol):
    shapes: list[tuple[int, ...]]  # of the inputs

    def __call__(self, *inputs: np.ndarray) -> Sequence[np.ndarray]: ...


class Step(NamedTuple):
    state: Any
    chances: np.ndarray  # [step, label]
    keys: np.ndarray | None = None


class Forecaster(Protocol):
    blank: Any

    def step(self, state: Any, label: int, position: int, metre: int) -> Step: ...


class RecallForecaster:
    def __init__(self, network: Network) -> None:
        self._network = network
        history, *rest = network.shapes[1:]
        memory = [np.zeros(history, np.int64), *(np.zeros(shape, np.float32) for shape in rest)]
        self.blank: Any = (Frame(), memory)

    def step(self, state: Any, label: int, position: int, metre: int) -> Step:
        frame = next_frame(state[0], label, position, metre)
        chances, keys, *memory = self._network(np.array(frame, np.int64), *state[1])
        return Step((frame, memory), chances, keys)


class WindowForecaster:
    """The paper's model, which sees the last eight beats and nothing else."""

    blank: Any = (N,) * HORIZON

    def __init__(self, network: Network, alphabet: int) -> None:
        self._network, self._reduced = network, reduction(alphabet)

    def step(self, state: Any, label: int, position: int, metre: int) -> Step:
        window = (*state[1:], self._reduced[label])
        known = self._network(np.array([window], np.int64))[0][0]
        chances = np.zeros((HORIZON, LABELS), np.float32)
        chances[:, : known.shape[1]] = known
        return Step(window, chances)
