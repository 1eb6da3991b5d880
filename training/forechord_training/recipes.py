"""From corpora to a model file, for each network."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import nn

from forechord.assembly import load_forecaster
from forechord.harmoniser.melody_features import GENRES
from forechord.theory.alphabet import HORIZON
from forechord_training.corpora.chords import READERS
from forechord_training.corpora.lead_sheets import lead_sheets
from forechord_training.corpora.splits import Repertoire, title_hashes
from forechord_training.corpora.tune import Tune
from forechord_training.export import export, load_weights
from forechord_training.follow import material as timed
from forechord_training.follow import training as follow
from forechord_training.follow.playing import Playing
from forechord_training.follow.shipping import export_beat
from forechord_training.keys import training as keys
from forechord_training.keys.examples import examples as beats_of
from forechord_training.keys.material import CORPORA, Material
from forechord_training.keys.network import ListenerStep
from forechord_training.melody import shipping as melody
from forechord_training.melody.training import train_reader
from forechord_training.paper.training import Trainer
from forechord_training.paper.windows import windows_of
from forechord_training.pooling import training as pooling
from forechord_training.recall import training as recall
from forechord_training.recall.network import Recall, RecallStep
from forechord_training.recall.performances import as_written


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
        manifest = self._manifest("recall", charts) | {"base": origin}
        del manifest["titles"]  # models get shared, and a title can be guessed from its hash
        self._export_recall(step, charts, manifest)

    def _export_recall(self, step: RecallStep, tunes: Sequence[Tune], manifest: dict) -> None:
        step.eval()
        state, examples = step.blank_state(), []
        for frame in torch.tensor(as_written(max(tunes, key=len)).frames[:200]):
            examples.append((frame, *state))
            with torch.no_grad():
                state = step(frame, *state)[2:]
        names = (step.INPUTS, step.OUTPUTS)
        export(step, examples[::-13], names, manifest, self.out, in_bytes=True)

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
        material, validation = Material.load(self.data, self.repertoire)
        listener = keys.train(material, validation, self.epochs, self.seed, self.runs)
        step, beats = ListenerStep(listener), beats_of(material.pianist[0].take)
        state, examples = step.blank_state(), []
        for notes, context in zip(beats.notes[:40], beats.contexts):
            examples.append((torch.tensor(notes).float(), torch.tensor(context), *state))
            with torch.no_grad():
                _, *state = step(*examples[-1])
        manifest = self._manifest("keys", material.tunes()) | {"data": CORPORA}
        export(step, examples[::-5], (step.INPUTS, step.OUTPUTS), manifest, self.out)

    def pooling(self) -> None:
        material, validation = Material.load(self.data, self.repertoire)
        forecaster = load_forecaster("recall", 169)
        pool, checks = pooling.heard_lessons(material, validation, forecaster, self.seed, self.runs)
        network = pooling.train(pool, checks, self.epochs, self.seed, self.runs)
        examples = [[x[0].cpu() for x in pooling.tensors([item])[:-1]] for item in checks[::50]]
        manifest = self._manifest("pooling", material.tunes()) | {"data": CORPORA}
        export(network, examples, (network.INPUTS, network.OUTPUTS), manifest, self.out)

    def beat(self) -> None:
        material, validation = timed.Material.load(self.data, self.repertoire)
        network = follow.train(material, validation, self.epochs, self.seed, self.runs)
        tunes = [*material.keys.tunes(), *(take.tune for take in material.pop)]
        manifest = self._manifest("beat", tunes) | {"data": timed.CORPORA}
        export_beat(network, Playing.of(material.pop[0]), manifest, self.out)

    def melody(self) -> None:
        """Writes both networks and the styles into the folder `out`."""
        sheets = lead_sheets(self.data, self.repertoire)
        whole, live = (
            train_reader(sheets, is_live, self.epochs, self.seed, self.runs)
            for is_live in (False, True)
        )
        about = {"command": self.command, "seed": self.seed} | melody.described(sheets.train)
        self.out.mkdir(parents=True, exist_ok=True)
        styles = [melody.write_style(genre, sheets.train, about, self.out) for genre in GENRES]
        scores = [sheet.score for sheet in sheets.train[:3]]
        melody.export_whole(whole, scores, about, self.out)
        melody.export_live(live, styles[0], scores[0], about, self.out)

    def _manifest(self, kind: str, tunes: Sequence[Tune]) -> dict[str, Any]:
        return {
            "kind": kind,
            "data": np.unique([tune.corpus for tune in tunes]).tolist(),
            "tunes": len(tunes),
            "titles": title_hashes(tune.title for tune in tunes),
            "command": self.command,
            "seed": self.seed,
        }
