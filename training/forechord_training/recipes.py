"""From corpora to a model file, for each network."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import nn

from forechord.engine.listening.keyboard import CONTEXT, FEATURES
from forechord.formats.style import SHIPPED_STYLES, style_bytes
from forechord.harmoniser.chain import build_chain
from forechord.harmoniser.default import CHUNK
from forechord.harmoniser.live import MelodyFilter
from forechord.harmoniser.melody_features import contexts, whole_features
from forechord.harmoniser.style import Style, count_tables
from forechord.theory.alphabet import HORIZON
from forechord_training.corpora.chords import READERS
from forechord_training.corpora.lead_sheets import SOURCES, lead_sheets
from forechord_training.corpora.splits import Repertoire
from forechord_training.corpora.tune import Tune
from forechord_training.export import export, load_weights
from forechord_training.keys import training as keys
from forechord_training.keys.network import RECURRENT, ListenerStep
from forechord_training.melody import training as melody
from forechord_training.melody.network import Committee, FilterStep
from forechord_training.paper.training import Trainer
from forechord_training.paper.windows import windows_of
from forechord_training.recall import training as recall
from forechord_training.recall.network import Recall, RecallStep
from forechord_training.recall.performances import as_written

_MEMBERS = 4


@dataclass
class Recipe:
    data: Path
    holdout: Path | None
    out: Path
    runs: Path
    epochs: int
    seed: int
    command: str

    @cached_property
    def repertoire(self) -> Repertoire:
        return Repertoire.load(self.data, READERS, self.holdout)

    def recall(self) -> None:
        train, validation, _ = self.repertoire.split()
        torch.manual_seed(self.seed)
        step = RecallStep(Recall(dropout=0.12))
        # The other corpora teach style; Realbook's whole arrangements are most like a first chorus.
        mix = train + [tune for tune in train if tune.corpus == "realbook"]
        recall.train(
            step.network, mix, validation, epochs=self.epochs, seed=self.seed, runs=self.runs
        )
        self._export_recall(step, train, self._manifest("recall", train))

    def fine_tune(self, base: Path, base_manifest: dict[str, Any], charts: Sequence[Tune]) -> None:
        step = RecallStep(Recall(dropout=0.12))
        load_weights(step, base)
        # Enough performances of a small book for several steps an epoch, each played differently.
        mix = list(charts) * max(1, 20_000 // sum(map(len, charts)))
        recall.train(
            step.network, mix, charts, epochs=self.epochs, seed=self.seed, runs=self.runs, rate=5e-4
        )
        origin = {key: value for key, value in base_manifest.items() if key != "labels"}
        self._export_recall(step, charts, self._manifest("recall", charts) | {"base": origin})

    def _export_recall(self, step: RecallStep, tunes: Sequence[Tune], manifest: dict) -> None:
        step.eval()
        state, examples = step.blank_state(), []
        for frame in torch.tensor(as_written(max(tunes, key=len)).frames[:200]):
            examples.append((frame, *state))
            with torch.no_grad():
                state = step(frame, *state)[2:]
        export(step, examples[::-13], (step.INPUTS, step.OUTPUTS), manifest, self.out)

    def multiscale(self, alphabet: int) -> None:
        train, validation, _ = (
            [tune for tune in part if tune.corpus == "realbook"] for part in self.repertoire.split()
        )
        windows = [windows_of(part, alphabet) for part in (train, validation)]
        trainer = Trainer(windows[0], windows[1], alphabet, self.epochs, self.seed, self.runs, True)
        network = nn.Sequential(trainer.multiscale(), nn.Softmax(-1))
        examples = [(torch.tensor(past).view(1, HORIZON),) for past in windows[1].past[::997]]
        manifest = self._manifest("multiscale", train) | {"alphabet": alphabet}
        export(network, examples, (["past"], ["chords"]), manifest, self.out)

    def keys(self) -> None:
        step = ListenerStep(
            keys.train(self.data, self.repertoire, self.epochs, self.seed, self.runs)
        )
        shapes = [(12, FEATURES), (CONTEXT,), (1, 12, RECURRENT), (1, 12, RECURRENT)]
        examples = [[torch.rand(shape) ** 4 for shape in shapes] for _ in range(8)]
        manifest = self._manifest("keys", keys.jazz_charts(self.repertoire.split().train))
        manifest["data"] = ["pop909-cl", "chord-jazzification", *manifest["data"]]
        export(step, examples, (step.INPUTS, step.OUTPUTS), manifest, self.out)

    def melody(self) -> None:
        """Writes both networks and both styles into the folder `out`."""
        sheets = lead_sheets(self.data, self.repertoire)
        train = partial(melody.train_emission, sheets, epochs=self.epochs, runs=self.runs)
        whole = Committee(train(live=False, seed=self.seed + member) for member in range(_MEMBERS))
        live = train(live=True, seed=self.seed)
        about = {"command": self.command, "seed": self.seed}
        self.out.mkdir(parents=True, exist_ok=True)
        for genre in SHIPPED_STYLES:
            scores = sheets[genre].train
            artists = melody.artists_of(genre, scores)
            manifest = about | {
                "genre": genre,
                "artists": artists,
                "data": SOURCES[genre],
                "tunes": len(scores),
            }
            style = Style(manifest, count_tables(scores, artists))
            (self.out / f"style-{genre}.npz").write_bytes(style_bytes(manifest, style.tables))
        about["data"] = sorted({corpus for corpora in SOURCES.values() for corpus in corpora})
        rows, strengths, _ = melody.beats_of(max(scores, key=lambda score: len(score.melody)))
        inputs = (whole_features(rows, strengths), contexts(strengths, 0))
        example = [torch.tensor(array[:CHUNK]) for array in inputs]
        names = (["features", "context"], ["chords"])
        export(whole, [example], names, about | {"kind": "harmony"}, self.out / "harmony.onnx")

        step, examples = FilterStep(live).eval(), []

        def traced(*inputs: np.ndarray) -> list[np.ndarray]:
            examples.append([torch.tensor(array) for array in inputs])
            return [output.detach().numpy() for output in step(*examples[-1])]

        melody_filter = MelodyFilter(build_chain(style), genre, traced)
        belief = melody_filter.blank
        for row, strength in zip(rows[:CHUNK], strengths):
            belief = melody_filter.step(belief, row, strength)
        export(
            step,
            examples,
            (step.INPUTS, step.OUTPUTS),
            about | {"kind": "melody"},
            self.out / "melody.onnx",
        )

    def _manifest(self, kind: str, tunes: Sequence[Tune]) -> dict[str, Any]:
        return {
            "kind": kind,
            "data": np.unique([tune.corpus for tune in tunes]).tolist(),
            "tunes": len(tunes),
            "command": self.command,
            "seed": self.seed,
        }
