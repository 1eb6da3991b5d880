import json
import re

import numpy as np

from forechord.engine.events import Settled
from forechord.ports.dicy2.planner import Choice
from forechord_training.corpora.chords import READERS
from forechord_training.corpora.tune import Tune
from forechord_training.keys.comping import TRAINED, UNSEEN, VALIDATION, comp
from forechord_training.trials.agent import fits
from forechord_training.trials.keys import key_inputs, template_labels
from forechord_training.trials.pianist import COLUMNS
from forechord_training.trials.playing import joined, only, play
from forechord_training.trials.recall import first_chorus
from support import KETTLE, TRAM, corpus, forechord, labels, parts

TUNE = Tune.from_bars("", "", [*TRAM.bars, *KETTLE.bars])


def test_the_test_patterns_are_neither_trained_nor_tuned_on():
    for trained, tuned, unseen in zip(TRAINED, VALIDATION, UNSEEN, strict=True):
        assert len({*trained, *tuned, *unseen}) == len(trained) + len(tuned) + len(unseen)


def test_the_listener_beats_templates_on_new_comping():
    takes = [comp(TUNE, VALIDATION, True, np.random.default_rng(seed)) for seed in range(6)]
    heard = [
        [beat.label for beat in only(Settled, play(parts(), key_inputs(take)))] for take in takes
    ]
    templates = np.array([template_labels(take) for take in takes])
    assert (templates == TUNE.labels).mean() < 0.9 < (np.array(heard) == TUNE.labels).mean()


def test_an_agents_event_fits_by_its_transposed_triad_and_an_unfilled_step_never_does():
    memory, (d_major, d_minor, no_chord) = labels("C7"), labels("D Dm N")
    assert fits(Choice(0, 2), d_major, memory)
    assert not fits(Choice(0, 2), d_minor, memory)
    assert not fits(None, no_chord, memory)


def test_a_chart_that_is_written_out_twice_is_cut_to_one_chorus():
    assert len(first_chorus(joined(TUNE, TUNE))) == len(first_chorus(TUNE)) == len(TUNE)


def test_evaluate_book():
    printed = forechord("evaluate", "book", "--data", corpus(*READERS), "--tunes", 4).stdout
    helped, alone = re.search(r"As written \| 4 \| (\S+) \| (\S+)", printed).groups()
    assert float(helped) > 85 > float(alone)


def test_evaluate_beat():
    data = corpus("groove", *READERS)
    printed = forechord("evaluate", "beat", "--data", data, "--validation", "--tunes", 2).stdout
    scores = re.findall(r"counted in \| \d \| (\S+)", printed)
    assert len(scores) == 3 and float(scores[0]) > 80


def test_evaluate_pianist_scores_a_held_out_take(tmp_path):
    data = corpus("jazz-piano", "ireal-jazz", *READERS)
    for name in ("ireal-jazz", *READERS):
        (tmp_path / name).symlink_to(data / name)
    (tmp_path / "jazz-piano").mkdir()
    (tmp_path / "jazz-piano/x.mid").symlink_to(next(data.rglob("Isfahan (Elf).mid")))
    tune = {"title": "Isfahan", "metre": 4, "positions": [1, 2, 3, 4], "chords": ["C:maj"] * 4}
    (holdout := tmp_path / "holdout.jsonl").write_text(json.dumps(tune))
    printed = forechord("evaluate", "pianist", "--data", tmp_path, "--holdout", holdout).stdout

    def figures(row):
        cells = re.search(rf"{row} \| (.*) \|", printed)[1].split(" | ")
        return dict(zip(COLUMNS, map(float, cells), strict=True))

    alone, helped = figures("Piano alone"), figures("iReal Pro book")
    assert alone["Reading"] > 60 and alone["Named"] == 0
    assert helped["First"] > alone["First"] + 10 and helped["Named"] > 50
    assert figures(r"x.mid \| Isfahan") == alone
