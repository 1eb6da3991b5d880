"""The keyboard listener, beside a template matcher."""

from collections.abc import Iterator, Sequence

import numpy as np

from forechord.engine import events
from forechord.engine.settings import Settings
from forechord.offline import Timed
from forechord.report.tables import table
from forechord.theory.alphabet import ROOT, N, chroma
from forechord_training.keys.comping import UNSEEN, VALIDATION, comp
from forechord_training.keys.material import written_takes
from forechord_training.keys.take import Take, lifts
from forechord_training.trials.playing import Scores, Trial, as_symbols, clock, joined, play

_SOON = 0.1  # seconds after the beat


def key_inputs(take: Take) -> list[Timed]:
    tempo = (float(take.times[0]) - 1, events.Tempo(60 / float(take.times[1] - take.times[0])))
    spans = zip(take.seconds(take.notes["start"]), take.seconds(lifts(take.notes)))
    pedal = zip(take.seconds([at for at, _ in take.pedal]), take.pedal)
    releases: list[Timed] = [(time, events.Sustain(down)) for time, (_, down) in pedal]
    strikes: list[Timed] = []
    for (start, end), (_, _, pitch, velocity, bass) in zip(spans, take.notes.tolist()):
        strikes.append((start, events.KeyNote(pitch, velocity, bass)))
        releases.append((end, events.KeyNote(pitch, 0, bass)))
    return [tempo, *releases, *strikes, *clock(take.tune, take.times.tolist())]


def template_labels(take: Take) -> np.ndarray:
    """The best cosine match to each beat's notes, with a bonus for the lowest as root."""
    beats = len(take.tune)
    weights, lowest = np.zeros((beats, 12)), np.full(beats, 128)
    for start, end, pitch, *_ in take.notes.tolist():
        for beat in range(max(int(start), 0), min(int(end) + 1, beats)):
            if (sounding := min(end, beat + 1) - max(start, beat)) > 0.1:
                weights[beat, pitch % 12] += sounding
                lowest[beat] = min(lowest[beat], pitch)
    templates = chroma() / np.maximum(np.linalg.norm(chroma(), axis=1, keepdims=True), 1)
    fits = weights @ templates.T / (np.linalg.norm(weights, axis=1, keepdims=True) + 1e-9)
    labels = (fits + 0.15 * (lowest[:, None] % 12 == ROOT)).argmax(1)
    last_sounding = np.maximum.accumulate(np.where(lowest < 128, np.arange(beats), -1))
    return np.where(last_sounding >= 0, labels[last_sounding], N)


def _row(
    trial: Trial, takes: Sequence[Take], settings: Settings, later: bool = False
) -> list[float]:
    heard, labelled = Scores(), Scores()
    for take in takes:
        truth = take.tune.labels
        first = len(truth) // 2 * later
        soon = np.full(len(truth), N)
        outputs: list[events.Output] = []
        engine = trial.parts.engine(settings, outputs.append)
        glances = [(time + _SOON, events.Wake()) for time in take.times[:-1].tolist()]
        for time, event in sorted([*key_inputs(take), *glances], key=lambda item: item[0]):
            engine.handle(event, time)
            if isinstance(event, events.Wake):
                latest = next(out for out in reversed(outputs) if isinstance(out, events.Heard))
                soon[latest.beat] = latest.label
        engine.finish()
        heard.add(outputs, truth, first)
        heard.means.add("soon", 100 * (soon == truth)[first:])
        heard.means.add("template", 100 * (template_labels(take) == truth)[first:])
        labelled.add(play(trial.parts, as_symbols(take.tune)), truth, first)
    return [
        heard["reading"],
        heard["soon"],
        heard["template"],
        heard["forecast"],
        labelled["forecast"],
    ]


def keys(trial: Trial) -> Iterator[str]:
    pop, voicings = map(trial.unseen, written_takes(trial.data, trial.repertoire))
    rng, charts = np.random.default_rng(trial.seed), trial.jazz()[:150]
    patterns = VALIDATION if trial.validation else UNSEEN
    familiar = [comp(tune, VALIDATION, True, rng) for tune in charts]
    rooted, rootless = (
        [comp(tune, patterns, bass, rng) for tune in charts] for bass in (True, False)
    )
    twice = [comp(joined(tune, tune), patterns, False, rng) for tune in charts[:75]]
    rows = [
        (
            f"{name} ({len(takes)} tunes)",
            *_row(trial, takes, Settings(rootless=option), takes is twice),
        )
        for name, takes, option in (
            ("POP909-CL", pop, False),
            ("Real jazz voicings", voicings, False),
            ("Synthetic comping with a bass", rooted, False),
            ("The same, in the patterns used for tuning", familiar, False),
            ("Synthetic, rootless", rootless, False),
            ("The same with `--rootless`", rootless, True),
            ("The same, second chorus", twice, True),
        )
    ]
    header = (
        "Playing",
        "End of the beat",
        "100 ms in",
        "Template matcher",
        "Forecast",
        "Forecast from true chords",
    )
    yield table("Beats right, %, 169 chords", header, rows)
