"""Everything that follows from the beats heard so far.

An outlook never changes, and remembers the outlooks that come after it. So a revision is just
another branch, and an answer worked out ahead of the beat is the very one given on the beat.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from forechord.engine.observation import Guide, Observation
from forechord.engine.progression import playable, with_chord_held
from forechord.engine.recall import Recall
from forechord.theory.alphabet import LABELS, N, reduction, reduction_matrix

_MOST_BRANCHES = 12  # more than are prepared for a beat, or revised in one
_SURE = 0.5  # the chance past which a chord is taken for the tune's own
_FADE = 0.992  # of the confidence, for each beat on which nothing is heard: half in 22 bars


@dataclass(frozen=True, slots=True)
class _Carried:
    """What an outlook needs of the one before."""

    meant: np.ndarray  # the tune's own chances for this beat, whatever chord was being held
    label: int  # the last beat's chord
    displaced: int | None  # the tune's chord that it stood in for
    unheard: int  # beats since anything was heard


def _displaced(held: int, last: _Carried) -> int | None:
    """The chord of the tune that the player is holding another in place of, if there is one."""
    meant = int(last.meant.argmax())
    if meant == held:  # the forecaster may have come round to the substitute since it was struck
        return last.displaced if last.label == held else None
    return meant if last.meant[meant] >= _SURE else None


class Outlook:
    def __init__(
        self, recall: Recall, alphabet: int, guides: Sequence[Guide], last: _Carried | None = None
    ) -> None:
        self.recall, self.guides, self._alphabet, self._last = recall, guides, alphabet, last
        self.branches: dict[Observation, Outlook] = {}
        self.seen = seen = recall.seen
        chances = recall.chances
        for guide in guides:
            chances = guide.blend(chances, recall.doubt)
        self.label = N if not seen else seen.label if seen.named else int(chances[0].argmax())
        """The chord of the current beat, from all that is known."""

        self._unheard = last.unheard + 1 if last and seen and seen.silent else 0
        self.meant = chances[1]
        self._displaced = _displaced(self.label, last) if seen and last and seen.held else None
        ahead = chances[1:]
        if self._displaced is not None:
            ahead = with_chord_held(ahead, self.label, self._displaced)
        self.expected = ahead[0]
        certainty = _FADE**self._unheard * (seen.certainty if seen else 1)
        sure = max((guide.sure for guide in guides), default=0)
        self.cued = sure > 0.5  # the tune goes on whether or not anyone plays
        certainty += (1 - certainty) * sure
        if certainty < 1:
            ahead = certainty * ahead + (1 - certainty) / LABELS
        self.now, self.ahead = chances[0], ahead  # over all 169, whatever the alphabet
        self.chances = ahead if alphabet == LABELS else ahead @ reduction_matrix(alphabet)
        self.labels = playable(self.chances, int(reduction(alphabet)[self.label]))
        self.confidence = tuple(min(self.chances.item(*at), 1.0) for at in enumerate(self.labels))

    def guided_by(self, guides: Sequence[Guide]) -> "Outlook":
        return Outlook(self.recall, self._alphabet, guides, self._last)

    def after(self, seen: Observation) -> "Outlook":
        if branch := self.branches.get(seen):
            return branch
        alike = (
            branch.recall.step
            for other, branch in self.branches.items()
            if (other.label, other.position, other.metre) == (seen.label, seen.position, seen.metre)
        )
        recall = self.recall.after(seen, next(alike, None))
        guides = [guide.after(seen, self.recall.chances[1]) for guide in self.guides]
        if len(self.branches) >= _MOST_BRANCHES:
            self.branches.clear()
        carried = _Carried(self.meant, self.label, self._displaced, self._unheard)
        branch = self.branches[seen] = Outlook(recall, self._alphabet, guides, carried)
        return branch
