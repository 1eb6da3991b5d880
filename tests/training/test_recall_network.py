import numpy as np
import pytest
import torch

from forechord.assembly import load_forecaster
from forechord.formats.model import SHIPPED
from forechord.formats.text_chart import parse_chart
from forechord.theory.alphabet import TRANSPOSED
from forechord_training import fitting
from forechord_training.corpora.tune import Tune
from forechord_training.export import load_weights
from forechord_training.recall.network import Recall, RecallStep
from forechord_training.recall.performances import frames_of
from forechord_training.recall.training import forecasts, train
from support import KETTLE, LANTERN, TRAM, forechord, parts

GIG = np.array([(0, 1, 4), *TRAM.beats * 3, *LANTERN.beats * 3, *KETTLE.beats * 5])


@pytest.fixture(scope="module")
def network():
    step = RecallStep(Recall()).eval()
    load_weights(step, SHIPPED / "recall.onnx")
    return step.network


def stepped(forecaster, beats):
    state, results = forecaster.blank, []
    for beat in beats:
        state, chances, _ = forecaster.step(state, *map(int, beat))
        results.append(chances)
    return np.array(results), state


def test_stepping_equals_the_batch_past_the_longest_lag(network):
    step, frames = RecallStep(network), frames_of(*GIG.T)
    state, results = step.blank_state(), []
    with torch.no_grad():
        for frame in torch.tensor(frames):
            chances, _, *state = step(frame, *state)
            results.append(chances.numpy())
    assert len(GIG) > 600 and np.abs(results - forecasts(network, frames)).max() < 1e-3


def test_the_file_that_multiplies_in_bytes_stays_close_to_torch(network):
    chances, state = stepped(parts().forecaster, GIG)
    errors = np.abs(chances - forecasts(network, frames_of(*GIG.T))).max(2)
    assert errors.max() < 0.03 and errors.mean() < 0.002
    assert [array.shape for array in state[1]] == [
        array.shape for array in parts().forecaster.blank[1]
    ]


@pytest.mark.parametrize("cut", [1, 5, 70, 200])
def test_no_output_depends_on_the_future(network, cut):
    scrambled = GIG[:256].copy()
    scrambled[cut:, 0] = np.random.default_rng(cut).integers(169, size=256 - cut)
    plain, changed = (forecasts(network, frames_of(*beats.T)) for beats in (GIG[:256], scrambled))
    assert np.array_equal(plain[:cut], changed[:cut]) and not np.allclose(plain[cut], changed[cut])


def test_all_keys_are_alike(network):
    moved = np.c_[TRANSPOSED[5, GIG[1:99, 0]], GIG[1:99, 1:]]
    plain, raised = (forecasts(network, frames_of(*beats.T)) for beats in (GIG[1:99], moved))
    assert np.abs(raised[..., TRANSPOSED[5]] - plain).max() < 1e-4


def test_an_interrupted_run_resumes_to_the_same_weights(tmp_path, monkeypatch):
    tunes = [Tune.from_bars("", "", chart.bars) for chart in (TRAM, KETTLE)]

    def run(folder):
        torch.manual_seed(0)
        train(network := Recall(), tunes, tunes, epochs=3, seed=0, runs=tmp_path / folder)
        return network.state_dict()

    whole, epoch, epochs = run("whole"), fitting._epoch, []

    def interrupted_once(*arguments):
        epochs.append(arguments[3])
        if len(epochs) == 3:
            raise KeyboardInterrupt
        return epoch(*arguments)

    monkeypatch.setattr(fitting, "_epoch", interrupted_once)
    with pytest.raises(KeyboardInterrupt):
        run("broken")
    resumed = run("broken")
    assert epochs == [0, 1, 2, 2] and all(torch.equal(whole[name], resumed[name]) for name in whole)

    # Nor is a finished run passed off as the work of changed code.
    monkeypatch.setattr(fitting, "_SOURCE", fitting._SOURCE + b"edited")
    run("broken")
    assert epochs[4:] == [0, 1, 2]


def test_fine_tuning_learns_a_players_charts(tmp_path):
    text = "| Csus2 | F#m6 | Ebaug | Asus4 | Dbm | G6 | Bdim | E7 |"
    (tmp_path / "odd.txt").write_text(text)
    result = forechord(
        "train", "--charts", "odd.txt", "--epochs", 3, "--out", "mine.onnx", cwd=tmp_path
    )
    assert "epoch 3/3" in result.stderr and result.returncode == 0, result.stderr
    chart = parse_chart(text)
    before, after = (
        stepped(forecaster, chart.beats[:-4])[0][np.arange(28), 3, chart.labels[4:]].mean()
        for forecaster in (parts().forecaster, load_forecaster(str(tmp_path / "mine.onnx"), 169))
    )
    assert after > 5 * before
