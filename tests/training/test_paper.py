import re
import shutil

import numpy as np
import pytest
import torch
from nltk.lm import KneserNeyInterpolated
from nltk.util import everygrams

from forechord.assembly import load_forecaster
from forechord_training.measures import Calibration, Means, add_forecasts
from forechord_training.paper.networks import EncoderDecoder, MultiScale, aggregate
from forechord_training.paper.ngram import KneserNey
from support import corpus, forechord


def test_aggregation_sums_neighbours():
    assert aggregate(torch.tensor([[0, 0, 0, 1, 2, 2, 2, 2]]), 3, 4).tolist() == [
        [3, 1, 0, 0, 0, 4]
    ]


def test_the_encoder_decoder_is_the_size_in_table_1():
    assert sum(p.numel() for p in EncoderDecoder(25).parameters()) == pytest.approx(
        0.75e6, rel=0.02
    )


def test_the_coarse_networks_are_frozen():
    assert {p.requires_grad for p in MultiScale(25).coarse.parameters()} == {False}


def test_kneser_ney_agrees_with_nltk():
    tune = np.random.default_rng(0).choice(4, 400, p=[0.6, 0.25, 0.1, 0.05]).tolist()
    ours, theirs = (
        KneserNey([bytes(tune)], 4, order=3, discount=0.5),
        KneserNeyInterpolated(3, discount=0.5),
    )
    words = ["start", *map(str, tune)]
    theirs.fit([everygrams(words, max_len=3)], words)
    for context in ((0, 0), (1, 2), (2, 0)):
        expected = [theirs.score(str(label), tuple(map(str, context))) for label in range(4)]
        # nltk leaves the unigrams unsmoothed.
        assert ours.next_chord(bytes(context)) == pytest.approx(expected, abs=2e-3)


def test_a_beam_wide_enough_is_exact():
    grams = KneserNey([bytes([0, 0, 1, 0, 1, 1, 1, 0, 0, 0, 1])], 2, order=2)
    moves = np.array([grams.next_chord(bytes([label])) for label in range(2)])
    exact = [np.linalg.matrix_power(moves, step)[1] for step in range(1, 9)]
    assert grams.forecast(bytes([1]), beam=999) == pytest.approx(np.array(exact))


def test_a_forecast_that_favours_no_chord_has_the_middle_rank():
    means, even, future = Means(), np.full((1, 8, 25), 1 / 25), np.full((1, 8), 3)
    add_forecasts(means, even, np.array([3]), future, np.array([1]))
    assert means.result()["rank"] == 13


def test_calibration_error():
    calibration = Calibration()
    calibration.add(np.array([0.9] * 4 + [0.5] * 4), np.array([1, 1, 1, 0, 1, 0, 1, 0]))
    assert calibration.error == pytest.approx(0.075)


@pytest.fixture
def few_tunes(tmp_path):
    for name, pattern in (
        ("realbook", "*.xlab"),
        ("bunks-jazz", "Songs*/*.txt"),
        ("mcgill-billboard", "0*.txt"),
        ("weimar-jazz", "*track.csv"),
    ):
        (folder := tmp_path / "data" / name / "Songs").mkdir(parents=True)
        for path in sorted((corpus(name) / name).rglob(pattern))[
            :: 45 if name == "realbook" else 999
        ]:
            shutil.copy(path, folder)
    return tmp_path


def test_evaluate_gives_every_row(few_tunes):
    sizes = ("--epochs", 2, "--recall-epochs", 1, "--lstm-width", 16, "--beam-windows", 50)
    result = forechord("evaluate", "--splits", 1, "--alphabet", 25, *sizes, cwd=few_tunes)
    accuracy = dict(
        re.findall(r"\| (.+?) \| ([\d.]+)[^|]* \|\n", result.stdout.partition("Table 3")[0])
    )
    assert len(accuracy) == 8, result.stderr
    assert float(accuracy["Random"]) < 6 < 25 < float(accuracy["Repeat"])
    assert (few_tunes / "runs" / "downbeat.png").exists()


def test_train_exports_a_model_that_serves(few_tunes):
    result = forechord("train", "multiscale", "--alphabet", 25, "--epochs", 1, cwd=few_tunes)
    assert "scale4-25: epoch 1/1" in result.stderr and result.returncode == 0, result.stderr
    forecaster = load_forecaster(str(few_tunes / "multiscale-25.onnx"), 25)
    assert forecaster.step(forecaster.blank, 1, 1, 4).chances[:, :25].sum() == pytest.approx(8)
