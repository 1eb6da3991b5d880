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
from forechord.ports import udp
from forechord.ports.dicy2.agent import AgentOptions
from forechord.ports.dicy2.memory import Memory, Slice
from forechord.ports.dicy2.planner import Choice
from forechord.ports.dicy2.port import Dicy2
from forechord.ports.dicy2.scenario import Vocabulary
from forechord.report.tables import table
from forechord.theory.alphabet import HORIZON, LABELS, TRANSPOSED, N, reduction
from forechord_training.measures import Means
from forechord_training.trials.playing import Trial, as_symbols, only, play

_MEMORY = 500
_SERVER, _REPLIES = udp.Address("127.0.0.1", 4566), udp.Address("127.0.0.1", 1233)


def _until(port: Dicy2, done: Callable[[], bool]) -> None:
    readers, deadline = dict(port.readers()), perf_counter() + 30
    while not done():
        if (now := perf_counter()) > deadline:
            raise ForechordError("no answer from Dicy2; start its server on the default ports")
        if port.due <= now:
            port.wake(now)
        for receiver in select(list(readers), (), (), 0.1)[0]:
            readers[receiver]()


def _holding(forecast: events.Forecast, label: int) -> events.Forecast:
    return replace(forecast, labels=(label,) * HORIZON, chances=np.eye(LABELS)[[label] * HORIZON])


def fits(offer: Choice | None, truth: int, memory: list[int]) -> bool:
    """A step that was left unfilled fits nothing."""
    if not offer:
        return False
    label = TRANSPOSED[offer.shift % 12, memory[offer.event]]
    return bool(reduction(25)[label] == reduction(25)[truth])


def _measure(trial: Trial, model: str, memory: list[int]) -> list[object]:
    parts, means, errors = (
        Parts.load("recall" if model == "hold" else model),
        Means(),
        list[object](),
    )
    silent = Memory(Slice(label, [events.Sound(0, 1, 60, 0)]) for label in memory)
    options = AgentOptions("forechord-trial", Vocabulary(), silent)
    sockets = udp.listen(_REPLIES, "the server's --sendport")
    with closing(Dicy2(_SERVER, sockets, [options], tuple, lambda e, _: errors.append(e))) as port:
        _until(port, lambda: port.health()["Agent"][0])
        errors.clear()
        (agent,), tell = port.agents, port.listeners()
        for tune in trial.jazz():
            tell[events.Cleared](events.Cleared(events.Cause.RESET))
            for forecast in only(events.Forecast, play(parts, as_symbols(tune)))[:-HORIZON]:
                beat = forecast.beat
                tell[events.Forecast](
                    _holding(forecast, tune.labels[beat]) if model == "hold" else forecast
                )
                _until(port, partial(agent.offers.__contains__, beat + HORIZON))
                means.add(
                    "filled",
                    np.array([100 * bool(agent.offers[beat + s]) for s in range(1, HORIZON + 1)]),
                )
                for ahead in (1, 4):
                    event, truth = agent.offers[beat + ahead], tune.labels[beat + ahead]
                    score = np.array(100 * fits(event, truth, memory))
                    means.add(f"fits {ahead}", score)
                    if ahead == 1 and truth != tune.labels[beat]:
                        means.add("changes", score)
    found = means.result()
    return [
        model,
        len(errors),
        *(found[name] for name in ("filled", "fits 1", "changes", "fits 4")),
    ]


def agent(trial: Trial) -> Iterator[str]:
    sources = [tune for tune in trial.repertoire.split().train if tune.corpus == "realbook"]
    labels = np.concatenate([tune.labels[:64] for tune in sources])
    memory = labels[labels != N][:_MEMORY].tolist()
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
