"""How well a real Dicy2 agent's events fit the chords that the musician goes on to play."""

from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import replace
from functools import partial
from select import select
from time import perf_counter

import numpy as np

from forechord.assembly import Parts
from forechord.engine import events
from forechord.errors import ForechordError
from forechord.ports.dicy2.agent import Agent, AgentOptions
from forechord.ports.dicy2.scenario import Vocabulary
from forechord.ports.udp import Address
from forechord.report.tables import table
from forechord.theory.alphabet import HORIZON, LABELS, TRANSPOSED, reduction
from forechord_training.measures import Means
from forechord_training.trials.playing import Trial, as_symbols, only, play

_MEMORY = 500
_OPTIONS = AgentOptions(
    Address("127.0.0.1", 4566), "forechord-trial", Address("127.0.0.1", 1233), "send", 0
)


def _until(agent: Agent, done: Callable[[], bool]) -> None:
    readers, deadline = dict(agent.readers()), perf_counter() + 30
    while not done():
        if (now := perf_counter()) > deadline:
            raise ForechordError("no answer from Dicy2; start its server on the default ports")
        if agent.due <= now:
            agent.wake(now)
        for receiver in select(list(readers), (), (), 0.1)[0]:
            readers[receiver]()


def _holding(forecast: events.Forecast, label: int) -> events.Forecast:
    return replace(forecast, labels=(label,) * HORIZON, chances=np.eye(LABELS)[[label] * HORIZON])


def _measure(trial: Trial, model: str, memory: list[int]) -> list[object]:
    parts, means, errors = (
        Parts.load("recall" if model == "hold" else model),
        Means(),
        list[object](),
    )
    with closing(
        Agent(_OPTIONS, Vocabulary(memory=memory), memory, lambda e, _: errors.append(e))
    ) as agent:
        _until(agent, lambda: agent.health()["Agent"][0])
        errors.clear()
        tell = agent.listeners()
        for tune in trial.jazz():
            tell[events.Cleared](events.Cleared(events.Cause.RESET))
            for forecast in only(events.Forecast, play(parts, as_symbols(tune)))[:-HORIZON]:
                beat = forecast.beat
                tell[events.Forecast](
                    _holding(forecast, tune.labels[beat]) if model == "hold" else forecast
                )
                _until(agent, partial(agent.plan.__contains__, beat + HORIZON))
                means.add(
                    "filled",
                    np.array([100 * bool(agent.plan[beat + s]) for s in range(1, HORIZON + 1)]),
                )
                for ahead in (1, 4):
                    event, truth = agent.plan[beat + ahead], tune.labels[beat + ahead]
                    label = TRANSPOSED[event[1] % 12, memory[event[0]]] if event else 0
                    means.add(
                        f"fits {ahead}",
                        np.array(100 * (reduction(25)[label] == reduction(25)[truth])),
                    )
                    if ahead == 1 and truth != tune.labels[beat]:
                        means.add(
                            "changes",
                            np.array(100 * (reduction(25)[label] == reduction(25)[truth])),
                        )
    found = means.result()
    return [
        model,
        len(errors),
        *(found[name] for name in ("filled", "fits 1", "changes", "fits 4")),
    ]


def agent(trial: Trial) -> Iterator[str]:
    sources = [tune for tune in trial.repertoire.split().train if tune.corpus == "realbook"]
    memory = np.concatenate([tune.labels[:64] for tune in sources])[:_MEMORY].tolist()
    header = (
        "Forecaster",
        "Errors",
        "Steps filled, %",
        "Event fits, %",
        "At chord changes, %",
        "Planned four beats ahead, %",
    )
    title = (
        f"{sum(len(tune) - HORIZON for tune in trial.jazz()):,} beats; an event fits if it has "
        "the played chord's root and third"
    )
    yield table(
        title,
        header,
        [_measure(trial, model, memory) for model in (trial.model, "multiscale", "hold")],
    )
