"""What a listener makes of playing that it has never heard, as the pooling network is given it."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import torch
from numpy.random import Generator

from forechord.engine.evidence import Evidence, certainly
from forechord.engine.forecasters import Forecaster
from forechord.engine.listening.beat_notes import HINDSIGHT, VELOCITY
from forechord.engine.memory import blank_memory
from forechord.engine.pooling import pooling_inputs
from forechord.theory.alphabet import HORIZON, LABELS
from forechord_training.keys.accompaniments import guitar, shells
from forechord_training.keys.collage import Collage
from forechord_training.keys.comping import TRAINED, comp, pick
from forechord_training.keys.examples import examples, thinned, varied
from forechord_training.keys.material import Material
from forechord_training.keys.network import Listener
from forechord_training.keys.take import UNLABELLED, Take
from forechord_training.keys.training import readings
from forechord_training.recall.performances import jammed

_GAP = 4  # silent beats that are still part of the playing
_LONGEST_FORM = 200


class Lessons(NamedTuple):
    """The network's inputs and then its targets, with a row for each chosen beat."""

    heard: np.ndarray
    forecast: np.ndarray
    context: np.ndarray
    features: np.ndarray
    kinds: np.ndarray
    votes: np.ndarray
    targets: np.ndarray


def performances(material: Material, unheard: list[Take], rng: Generator) -> Iterator[Take]:
    """Each real take twice, as many made from their pieces, and some simpler playing."""
    collage = Collage(unheard)
    charts = [chart for chart in material.jazz_charts if 32 <= len(chart) <= _LONGEST_FORM]
    for take in unheard:
        yield from (varied(thinned(take, rng), rng) for _ in range(2))
        yield thinned(collage.play(jammed(pick(charts, rng), rng), rng), rng)
        jam, choice = jammed(pick(charts, rng), rng), rng.random()
        if choice < 0.3:
            yield comp(jam, TRAINED, rng.random() < 0.3, rng)
        elif choice < 0.45:
            yield pick((guitar, shells), rng)(jam, rng)
        elif choice < 0.55:
            yield guitar(pick(material.pop_charts, rng), rng)
        else:
            yield pick(material.pop, rng)


def evidence_of(listener: Listener, take: Take) -> list[Evidence | None]:
    beats = examples(take)
    played = beats.notes[..., VELOCITY].max(1) > 0
    lately = np.convolve(played, np.ones(_GAP + 1))[: len(played)] > 0
    found: list[Evidence | None] = []
    for rows, playing in zip(readings(listener, beats), lately):
        past, (now,), ahead = np.split(rows, [HINDSIGHT, HINDSIGHT + 1])
        found.append(Evidence(now, int(now.argmax()), False, past, ahead) if playing else None)
    return found


def interrupted(evidence: list[Evidence | None], take: Take, rng: Generator) -> None:
    """Sometimes the player lays out, the chords are certain, or there is no hindsight."""
    start, choice = int(rng.integers(len(evidence))), rng.random()
    if choice > 0.94:
        evidence[:] = [heard and Evidence(heard.chances, heard.label) for heard in evidence]
    for beat in range(start, min(start + int(rng.integers(8, 100)), len(evidence))):
        if choice < 0.15:
            evidence[beat] = None
        elif choice < 0.25 and take.tune.labels[beat] != UNLABELLED:
            evidence[beat] = certainly(int(take.tune.labels[beat]))


def lessons(
    evidence: list[Evidence | None], take: Take, forecaster: Forecaster, chosen: np.ndarray
) -> Iterator[Lessons]:
    """One for each chosen beat."""
    memory, state, forecast = blank_memory(), forecaster.blank, np.full((1, LABELS), 1 / LABELS)
    targets = np.append(take.tune.labels, [UNLABELLED] * HORIZON)
    places = zip(take.tune.positions.tolist(), take.tune.metres.tolist())
    for beat, (heard, place) in enumerate(zip(evidence, places)):
        if not (heard or memory.beats):
            continue
        expected = forecast[0]
        step = forecaster.step(state, heard.label if heard else int(expected.argmax()), *place)
        memory, state, forecast = memory.after(heard), step.state, step.chances
        if chosen[beat]:
            inputs = pooling_inputs(heard, expected, forecast, memory, *place)
            small = (_halved(x) if x.dtype.kind == "f" else x for x in inputs)
            yield Lessons._make((*small, targets[beat : beat + HORIZON + 1]))


def _halved(array: np.ndarray) -> np.ndarray:
    """NumPy is a hundred times slower at this, where the numbers are tiny."""
    return torch.tensor(array).half().numpy()
