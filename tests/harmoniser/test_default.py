import numpy as np
import pytest

from forechord.formats.model import SHIPPED, Model
from forechord.formats.style import find_style
from forechord.harmoniser import hmm, live
from forechord.harmoniser.chain import build_chain
from forechord.harmoniser.default import Harmoniser
from forechord.harmoniser.melody_features import beat_notes, strength
from forechord.theory.symbols import parse_chord
from support import air


@pytest.fixture(scope="module", params=["jazz", "rock", "beatles"])
def harmoniser(request):
    style = find_style(request.param)
    return Harmoniser(
        build_chain(style), style.manifest["genre"], Model(SHIPPED / "harmony.onnx", "harmony")
    )


def test_the_chords_fit_and_end_on_the_tonic(harmoniser):
    (result,) = harmoniser.harmonise(air())
    chords = [chord for bar in result.bars for chord in bar]
    assert (
        np.mean(
            [note.pitch % 12 in chord.pitch_classes for note, chord in zip(air().melody, chords)]
        )
        > 0.8
    )
    assert chords[-1].root == result.key == 0


@pytest.mark.parametrize("semitones", [1, 6, -5])
def test_transposing_the_melody_transposes_the_chords(harmoniser, semitones):
    (plain,), (moved,) = (harmoniser.harmonise(air().transposed(n)) for n in (0, semitones))
    assert moved.score == plain.score.transposed(semitones)


def test_samples_differ_and_a_seed_repeats_them(harmoniser):
    first, again, other = (
        harmoniser.harmonise(air(), count=3, temperature=1, seed=seed) for seed in (1, 1, 2)
    )
    assert first == again != other
    assert len({tuple(result.score.chords) for result in first}) == 3


def test_locked_chords_are_kept(harmoniser):
    locks = {(2, 0): parse_chord("Bb13/D"), (3, 3): parse_chord("Db7")}
    (result,) = harmoniser.harmonise(air(), locks=locks)
    assert result.bars[1] == [locks[2, 0]] * 4 and result.bars[2][2:] == [locks[3, 3]] * 2


def test_the_onnx_filter_agrees_with_the_reference():
    chain, model, emissions = (
        build_chain(find_style("rock")),
        Model(SHIPPED / "melody.onnx", "melody"),
        [],
    )

    def network(*inputs):
        emissions.append((outputs := model(*inputs))[-1])
        return outputs

    melody_filter = live.MelodyFilter(chain, "rock", network)
    strengths, beliefs = [strength(beat % 4 + 1, 4) for beat in range(24)], [melody_filter.blank]
    for row, beat in zip(beat_notes(air().melody, 24), strengths):
        beliefs.append(melody_filter.step(beliefs[-1], row, beat))
    moves = [np.log(chain.moves(chain.restless[beat])) for beat in strengths]
    emissions = np.array([0 * emissions[0], *emissions])
    reference = hmm.forward(np.log(chain.start), moves, emissions, np.log(live.MODULATION))
    assert np.array([belief.states for belief in beliefs]) == pytest.approx(
        np.array(reference), abs=1e-4
    )
