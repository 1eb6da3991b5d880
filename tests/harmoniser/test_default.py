import mido
import numpy as np
import pytest

from forechord.assembly import load_harmoniser, style_for
from forechord.formats.midi import midi_bytes
from forechord.formats.model import SHIPPED, Model
from forechord.formats.scores import read_score
from forechord.formats.style import find_style
from forechord.harmoniser import hmm, live
from forechord.harmoniser.chain import build_chain
from forechord.harmoniser.melody_features import beat_notes, strength
from forechord.harmoniser.style import Style, count_tables
from forechord.theory.alphabet import HARTE
from forechord.theory.score import Note, Score
from forechord.theory.symbols import parse_chord
from support import air, forechord

MINOR_WALTZ = """X:1
T:Frost
M:3/4
L:1/4
K:Dm
A, | D2 E | F2 A | G2 B | A3 | F2 D | G E D | ^C2 E | A,2 A, |
D2 E | F2 A | G2 B | A3 | B A G | F2 D | E2 ^C | D3 |]
"""
DORIAN_JIG = """X:1
T:Peat
M:6/8
L:1/8
K:Edor
EFE BAB | GEG B2A | FDF AFD | FAF DFA | EFE BAB | GEG Bcd | AFD FAF | GEE E3 |]
"""


@pytest.fixture(scope="module", params=["jazz", "rock", "pop", "folk", "beatles"])
def harmoniser(request):
    return load_harmoniser(request.param)


def abc(tmp_path, text):
    (tmp_path / "tune.abc").write_text(text)
    return read_score(tmp_path / "tune.abc")


def unaided(score):
    (result,) = load_harmoniser(style_for(score, "auto")).harmonise(score)
    return [[HARTE[label] for label in bar] for bar in result.score.chart().bars]


def wandering(rng, bars, lengths):
    """A line in C with the odd accidental."""
    notes, beat, step = [], 0, 7
    while beat < 4 * bars:
        step, length = np.clip(step + rng.integers(-2, 3), 0, 13), rng.choice(lengths)
        pitch = 60 + 12 * (step // 7) + (0, 2, 4, 5, 7, 9, 11)[step % 7] + (rng.random() < 0.1)
        notes.append(Note(beat, beat := min(beat + int(length), 4 * bars), int(pitch)))
    return notes


def test_a_minor_tune_has_a_major_dominant_and_a_bare_pickup(tmp_path):
    bars = unaided(abc(tmp_path, MINOR_WALTZ))
    assert bars[0] == ["N"] * 3 and bars[1][0] == bars[-1][0] == "D:min"
    assert {bars[7][0], bars[-2][-1]} <= {"A:maj", "A:7"}


def test_a_dorian_tune_keeps_its_flat_seventh(tmp_path):
    score = abc(tmp_path, DORIAN_JIG)
    bars = unaided(score)
    assert style_for(score, "auto") == "folk"
    assert (bars[0][0], bars[2][0], bars[-1][-1]) == ("E:min", "D:maj", "E:min")


def test_the_key_signature_settles_a_doubtful_melody():
    pitches = (64, 60, 64, 62, 64, 60, 62, 64)
    line = [Note(2 * at, 2 * at + 2, pitch) for at, pitch in enumerate(pitches)]
    endings = [unaided(Score("", [4] * 4, line, keys=[key]))[-1][-1] for key in (0, 21)]
    assert [ending[:5] for ending in endings] == ["C:maj", "A:min"]


@pytest.mark.parametrize(("name", "keys"), [("C", ()), ("Eb", (3, 12)), ("F#m", (18,))])
def test_a_midi_file_has_a_key_signature_too(tmp_path, name, keys):
    path = tmp_path / "line.mid"
    path.write_bytes(midi_bytes([("Melody", air().melody)], [4] * 16))
    file = mido.MidiFile(path)
    file.tracks[0].insert(0, mido.MetaMessage("key_signature", key=name))
    file.save(path)
    assert read_score(path).keys == keys


@pytest.mark.parametrize("seed", range(4))
def test_no_long_note_is_a_semitone_above_its_triad(harmoniser, seed):
    score = Score("", [4] * 16, wandering(np.random.default_rng(seed), 16, (2, 4)))
    for result in harmoniser.harmonise(score, count=1 + seed % 2, temperature=seed % 2):
        chords = [chord for bar in result.bars for chord in bar]
        for start, end, pitch in score.melody:
            for chord in chords[start:end]:
                tones = {(chord.root + step) % 12 for step in chord.intervals}
                is_dominant = {4, 10} <= set(chord.intervals)
                assert pitch % 12 in tones or (pitch - 1) % 12 not in tones or is_dominant


@pytest.mark.parametrize(("temperature", "chords_per_bar"), [(0, 2), (1, 2), (1, 1)])
def test_a_repeated_phrase_has_the_same_chords(harmoniser, temperature, chords_per_bar):
    rng = np.random.default_rng(0)
    a, b, c = (wandering(rng, 4, (1, 1, 2)) for _ in range(3))
    parts = enumerate((a, b, a, c, a))
    line = [Note(x.start + 16 * at, x.end + 16 * at, x.pitch) for at, part in parts for x in part]
    score = Score("", [4] * 20, line)
    (result,) = harmoniser.harmonise(score, chords_per_bar, temperature=temperature)
    assert result.bars[:4] == result.bars[8:12] == result.bars[16:] != result.bars[4:8]


def test_a_style_of_ones_own_brings_its_chords():
    chords = [parse_chord(name) for name in ("C6", "F6", "C6", "G7") * 4]
    songs = [air()._replace(chords=list(zip(range(0, 64, 4), chords)))] * 40
    pop, plain = find_style("pop"), load_harmoniser("pop")
    own = type(plain)(
        build_chain(Style(pop.manifest, count_tables(songs, []), base=pop)),
        "pop",
        Model(SHIPPED / "harmony.onnx", "harmony"),
    )
    results = [each.harmonise(air())[0].score.chart().labels for each in (plain, own)]
    usual, mine = (sum(HARTE[label].endswith("6") for label in labels) for labels in results)
    assert mine > usual + 8


def test_the_chosen_style_is_named_beside_the_chart(tmp_path):
    (tmp_path / "jig.abc").write_text(DORIAN_JIG)
    chosen = forechord("harmonise", tmp_path / "jig.abc")
    given = forechord("harmonise", tmp_path / "jig.abc", "--style", "folk")
    assert "chose the folk style" in chosen.stderr and not given.stderr
    assert chosen.stdout == given.stdout


@pytest.mark.parametrize("name", ["rodgers", "Vincent Youmans", "kern", "harrison", "stones"])
def test_artists_keep_their_names(name):
    style = find_style(name)
    assert name.lower() in style.manifest["artists"][style.artist].lower()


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

    melody_filter = live.MelodyFilter(chain, "rock", network, model.shapes[2])
    strengths, beliefs = [strength(beat % 4 + 1, 4) for beat in range(24)], [melody_filter.blank]
    for beat, row in enumerate(beat_notes(air().melody, 24)):
        beliefs.append(melody_filter.step(beliefs[-1], row, beat % 4 + 1, 4))
    moves = [np.log(np.diag(1 - x) + x[:, None] * chain.changes) for x in chain.restless[strengths]]
    emissions = np.array([0 * emissions[0], *emissions])
    reference = hmm.forward(np.log(chain.start), moves, emissions, np.log(live.MODULATION))
    assert np.array([belief.states for belief in beliefs]) == pytest.approx(
        np.array(reference), abs=1e-4
    )
