"""What the pooling network is told about a beat. Training uses the same description."""

import numpy as np

from forechord.engine.evidence import Evidence
from forechord.engine.memory import Memory
from forechord.theory.alphabet import HORIZON, LABELS
from forechord.theory.bars import middle_of_bar

CONTEXT = 9
_NO_OPINION = np.full((HORIZON + 1, LABELS), 1 / LABELS, np.float32)


def pooling_inputs(
    evidence: Evidence | None,
    expected: np.ndarray,
    forecast: np.ndarray,
    memory: Memory,
    position: int,
    metre: int,
) -> tuple[np.ndarray, ...]:
    """`expected` is the forecaster's chance of each chord on this beat, before it was heard."""
    heard = _NO_OPINION.copy()
    if evidence:
        heard[0] = evidence.chances
        if evidence.guesses is not None:
            heard[1:] = evidence.guesses
    context = (
        evidence is None,
        evidence is not None and evidence.certain,
        evidence is not None and evidence.guesses is not None,
        position == 1,
        position == middle_of_bar(metre),
        position == metre,
        metre == 3,
        min(memory.beats / 256, 1),
        memory.families[:16].max(1).mean(),  # how clear the playing has been of late
    )
    forecasts = np.concatenate([expected[None], forecast])
    return heard, forecasts, np.array(context, np.float32), *memory.recollect(metre)
