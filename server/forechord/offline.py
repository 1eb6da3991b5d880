"""Drives the live engine from a file."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import pairwise
from operator import attrgetter
from pathlib import Path
from typing import Any, NamedTuple

from forechord.assembly import Parts, model_path
from forechord.engine import events
from forechord.engine.events import Input, Output
from forechord.engine.settings import Settings
from forechord.errors import ForechordError
from forechord.formats.book import recorded_path
from forechord.formats.fingerprints import Fingerprints, differences, fingerprints, own_version
from forechord.formats.midi import MidiPiece, Part
from forechord.formats.recording import Entry, read_recording
from forechord.formats.scores import melody_part
from forechord.theory.score import Chart, top_line

Timed = tuple[float, Input]  # an `Entry`, or any such pair
_SHORTEST_NOTE = 0.01  # beats, so that a note of no length is released after it is struck
_STEPS = (events.Button.NEXT, events.Button.PREVIOUS)


def run(
    parts: Parts,
    settings: Settings,
    inputs: Iterable[Timed],
    end: float | None = None,
) -> Iterator[Output]:
    """`end` is when the last beat ends; by default, when the next was due."""
    outputs: list[Output] = []
    engine = parts.engine(settings, outputs.append)
    for time, event in inputs:
        engine.handle(event, time)
        yield from outputs
        outputs.clear()
    engine.finish(end)
    yield from outputs


def midi_inputs(
    piece: MidiPiece, role: str, parts: Sequence[Part] | None = None, clocked: bool = True
) -> Sequence[Timed]:
    """The file as a player would send it: in time order, and with its tempo map if `clocked`."""
    is_melody = role == "melody"
    heard = parts or ([melody_part(piece)] if is_melody and piece.parts else piece.parts)
    notes = [note for part in heard for note in part.notes]
    velocities = {
        (note.start, note.pitch): velocity
        for part in heard
        for note, velocity in zip(part.notes, part.velocities)
    }
    kind = events.MelodyNote if is_melody else events.KeyNote
    strikes, releases = [], []
    for start, end, pitch in top_line(notes) if is_melody else notes:
        strikes.append(Entry(piece.seconds(start), kind(pitch, velocities[start, pitch])))
        releases.append(Entry(piece.seconds(max(end, start + _SHORTEST_NOTE)), kind(pitch, 0)))
    pedal = [
        Entry(piece.seconds(beat), events.Sustain(down))
        for beat, down in ([] if is_melody else piece.pedal)
    ]
    drums = [
        Entry(piece.seconds(hit.beat), events.DrumHit(hit.pitch, hit.velocity))
        for hit in ([] if parts else piece.drums)
    ]
    clock = _clock(piece) if clocked else _wakings(piece)
    # The sort is stable, so this is the order of things that happen at once.
    return sorted([*releases, *pedal, *strikes, *drums, *clock], key=attrgetter("time"))


def _clock(piece: MidiPiece) -> Iterator[Entry]:
    metre, period = 0, 0.0
    for beat, following in pairwise(piece.beats):
        if beat.metre != metre:
            metre = beat.metre
            yield Entry(beat.seconds, events.Metre(metre))
        if abs(following.seconds - beat.seconds - period) > 1e-6:
            period = following.seconds - beat.seconds
            yield Entry(beat.seconds, events.Tempo(60 / period))
        yield Entry(beat.seconds, events.Beat(beat.position))


def _wakings(piece: MidiPiece) -> Iterator[Entry]:
    """Without them, a long rest would look like a frozen machine."""
    for second in range(int(piece.beats[-1].seconds)):
        yield Entry(second, events.Wake())


def listen(
    piece: MidiPiece,
    role: str,
    parts: Parts,
    settings: Settings,
    tracks: Sequence[Part] | None = None,
) -> Iterator[Output]:
    end = None if settings.may_follow else piece.beats[-1].seconds
    return run(parts, settings, midi_inputs(piece, role, tracks, not settings.may_follow), end)


def chart_inputs(chart: Chart, period: float = 0.5) -> Iterator[Entry]:
    last_metre = 0
    for beat, (label, position, metre) in enumerate(chart.beats):
        if metre != last_metre:
            yield Entry(beat * period, events.Metre(last_metre := metre))
        yield Entry(beat * period, events.Beat(position, label))


class Setup(NamedTuple):
    """What a recording says of the daemon that made it."""

    model: str
    style: str
    book: Sequence[Path]
    set_list: Path | None
    settings: Settings
    names_players: bool  # format 1 does not, and has neither of the next two
    fingerprints: Fingerprints
    version: str | None

    @classmethod
    def of(cls, path: Path, header: Mapping[str, Any]) -> "Setup":
        try:
            return cls(
                model=str(header["model"]),
                style=str(header["style"]),
                book=list(map(recorded_path, header["book"])),
                set_list=Path(header["set_list"]) if header["set_list"] else None,
                settings=Settings(**header["engine"]).checked(),
                names_players="players" in header["engine"],
                fingerprints={
                    purpose: {name: str(digest) for name, digest in files.items()}
                    for purpose, files in header.get("fingerprints", {}).items()
                },
                version=header.get("version"),
            )
        except (AttributeError, LookupError, TypeError, ValueError) as error:
            raise ForechordError(f"{path} has damaged settings in its first line") from error


def replay(
    path: Path,
    warn: Callable[[str], None],
    *,
    model: str | None = None,
    style: str | None = None,
    book: Sequence[Path] | None = None,
    changed: Callable[[Settings], Settings] = lambda settings: settings,
    sounding: bool = False,
) -> Iterator[Output]:
    """The outputs of a recording: as they were, or with another model, style, book or settings.

    `warn` is told of whatever else may make them differ. With `sounding`, a recording that does not
    say whether there was a synth is given one.
    """
    header, inputs = read_recording(path, warn)
    recorded = Setup.of(path, header)
    setup = recorded._replace(model=model or recorded.model, style=style or recorded.style)
    if sounding and not setup.names_players:
        setup = setup._replace(settings=setup.settings._replace(players=("chords",)))
    setup = setup._replace(settings=changed(setup.settings))
    replaced = [purpose for purpose, name in (("model", model), ("style", style)) if name]
    if book is None or [place.resolve() for place in book] == recorded.book:
        setup = _without_lost_files(setup, warn)
    else:
        setup = setup._replace(book=book, set_list=None)
        replaced += ["book", "set list"]
    if recorded.book and setup.book != recorded.book:
        inputs = _reset_at_cues(inputs)
        setup = setup._replace(settings=setup.settings._replace(cue=None))
    alphabet = setup.settings.alphabet
    parts = Parts.load(setup.model, alphabet, setup.style, setup.book, setup.set_list, warn)
    for change in _changes(setup, replaced):
        warn(change)
    return run(parts, setup.settings, inputs)


def _without_lost_files(setup: Setup, warn: Callable[[str], None]) -> Setup:
    """A take outlives the folder of charts that it was played from."""
    book = [place for place in setup.book if place.exists()]
    set_list = setup.set_list if setup.set_list and setup.set_list.exists() else None
    for place in [*setup.book, setup.set_list]:
        if place and place not in (*book, set_list):
            warn(f"{place} is gone, so the recording is replayed without it")
    return setup._replace(book=book, set_list=set_list if book else None)


def _reset_at_cues(inputs: Iterable[Entry]) -> Iterator[Entry]:
    """Each cue began a new tune, and must still, though another book may not have that tune."""
    for entry in inputs:
        if isinstance(entry.event, events.Cue) or entry.event in _STEPS:
            yield Entry(entry.time, events.Button.RESET)
        yield entry


def _changes(setup: Setup, replaced: Sequence[str]) -> Iterator[str]:
    """What is not as it was, apart from what the user has replaced."""
    if setup.version and (ours := own_version()) and ours != setup.version:
        yield f"the recording was made by forechord {setup.version}, and this is {ours}"
    if then := {key: files for key, files in setup.fingerprints.items() if key not in replaced}:
        model = model_path(setup.model, setup.settings.alphabet)
        yield from differences(then, fingerprints(model, setup.style, setup.book, setup.set_list))
