"""Everything that follows from the beats heard so far.

An outlook never changes, and remembers the outlooks that come after it. So a revision is just
another branch, and an answer worked out ahead of the beat is the very one given on the beat.
"""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np

from forechord.engine.forecasters import Forecaster, Step
from forechord.engine.progression import playable
from forechord.theory.alphabet import HORIZON, LABELS, N, reduction, reduction_matrix

REST = -1
_MOST_BRANCHES = 12


class Observation(NamedTuple):
    label: int
    position: int
    metre: int
    played: bool = True  # not inferred from melody or expectation
    certainty: float = 1.0
    melody: int = REST  # the pitch class of the beat before, which is over by now


class Guide(Protocol):
    """A source of knowledge beside the forecaster. Like an outlook, it never changes."""

    def after(self, seen: Observation, chance: float) -> "Guide":
        """`chance` is the probability that the forecaster gave to the chord."""

    def blend(self, chances: np.ndarray) -> np.ndarray: ...


class Outlook:
    def __init__(
        self,
        forecaster: Forecaster,
        alphabet: int,
        step: Step,
        guides: Sequence[Guide],
        seen: Observation | None = None,
        certainty: float = 1.0,
    ) -> None:
        self._forecaster, self._alphabet, self._step = forecaster, alphabet, step
        self.guides, self.seen, self.keys, self._certainty = guides, seen, step.keys, certainty
        self.branches: dict[Observation, Outlook] = {}
        chances = step.chances
        if certainty < 1:
            # The forecaster trusts its history. Where that was guessed, so is the forecast.
            chances = certainty * chances + (1 - certainty) / LABELS
        for guide in guides:
            chances = guide.blend(chances)
        self.expected = chances[0]
        self.chances = chances if alphabet == LABELS else chances @ reduction_matrix(alphabet)
        self.labels = playable(self.chances, int(reduction(alphabet)[seen.label]) if seen else N)
        self.confidence = tuple(min(self.chances.item(*at), 1.0) for at in enumerate(self.labels))

    @classmethod
    def blank(cls, forecaster: Forecaster, alphabet: int, guides: Sequence[Guide]) -> "Outlook":
        """Before any chord: every chord is as likely as any other, and no-chord is named."""
        even = np.full((HORIZON, LABELS), 1 / (LABELS + 6), np.float32)
        even[:, N] *= 7
        return cls(forecaster, alphabet, Step(forecaster.blank, even), guides)

    def guided_by(self, guides: Sequence[Guide]) -> "Outlook":
        model = (self._forecaster, self._alphabet, self._step)
        return Outlook(*model, guides, self.seen, self._certainty)

    def after(self, seen: Observation) -> "Outlook":
        if branch := self.branches.get(seen):
            return branch
        step = next((b._step for other, b in self.branches.items() if other[:3] == seen[:3]), None)
        step = step or self._forecaster.step(self._step.state, *seen[:3])
        chance = self._step.chances.item(0, seen.label)
        guides = [guide.after(seen, chance) for guide in self.guides]
        certainty = seen.certainty
        if self.seen and not seen.played:
            certainty = 0.7 * self._certainty + 0.3 * certainty
        if len(self.branches) >= _MOST_BRANCHES:
            self.branches.clear()
        branch = Outlook(self._forecaster, self._alphabet, step, guides, seen, certainty)
        self.branches[seen] = branch
        return branch
