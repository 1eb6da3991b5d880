"""Writes the beat network as the daemon steps it."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from torch import Tensor

from forechord.engine.following.onsets import VIEW
from forechord.engine.following.tracker import Tracker
from forechord.engine.notes import Part, PlayedNote
from forechord_training.export import export, watched
from forechord_training.follow.network import BeatNetwork, BeatStep
from forechord_training.follow.playing import Playing

_STEPS_CHECKED = 24


def export_beat(
    network: BeatNetwork, playing: Playing, manifest: Mapping[str, Any], path: Path
) -> None:
    """The file is checked against torch on the opening of `playing`."""
    step, examples = BeatStep(network).eval(), list[list[Tensor]]()
    notes = [
        PlayedNote(pitch, velocity, Part.KEYS, "", onset, lifted)
        for onset, lifted, pitch, velocity, _ in playing.in_seconds().tolist()
    ]
    tracker = Tracker(lambda: watched(step, examples), notes[0].onset, None, tightness=0.5)
    for _ in range(_STEPS_CHECKED):
        tracker.step([note for note in notes if abs(note.onset - tracker.time) < VIEW], None)
    export(step, examples, (step.INPUTS, step.OUTPUTS), manifest, path, ("rows", "gaps", "ages"))
