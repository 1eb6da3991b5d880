import json
import re
from itertools import takewhile

import pytest
from mido import Message, MidiFile, MidiTrack

from forechord import offline
from forechord.bench.material import write_midi
from forechord.bench.takes import night
from forechord.engine.events import DrumHit, KeyNote, MelodyNote
from forechord.formats.book import DEMO_TUNES
from forechord.formats.midi import midi_bytes, read_midi
from forechord.formats.scores import read_score
from forechord.formats.style import find_style
from forechord.formats.text_chart import parse_chart
from forechord.ports.osc_packets import encode
from forechord.theory.alphabet import HARTE
from forechord.theory.score import Note
from forechord.theory.voicings import close_voicing
from support import TRAM, air, forechord, free_port, names, refusal, unheard_tunes


def lines(*arguments):
    result = forechord(*arguments, "--json")
    assert result.returncode == 0, result.stderr
    return list(map(json.loads, result.stdout.splitlines()))


def blocks(labels):
    return [
        Note(beat, beat + 1, pitch)
        for beat, label in enumerate(labels)
        for pitch in close_voicing(label)
    ]


@pytest.fixture
def melody(tmp_path):
    (tmp_path / "air.mid").write_bytes(midi_bytes([("Melody", air().melody)], air().metres))
    return tmp_path / "air.mid"


def test_the_demo_learns_its_tune():
    first, _, third = map(
        int, re.findall(r"chorus \d (\d+)%", forechord("demo", "--tempo", 0).stdout)
    )
    assert first < 60 and third > 95


def test_predict_inline_and_from_a_file():
    file = DEMO_TUNES / "last-tram-home.txt"
    assert lines("predict", file) == lines("predict", file.read_text())
    assert (
        lines("predict", "|: C | Ab7 | E | F#m :| C | Ab7 |")[0]["forecast"]
        == ["E:maj"] * 4 + ["Gb:min"] * 4
    )
    assert "'Xm'" in refusal("predict", "| C | Xm |") and "no file" in refusal(
        "predict", "lost.txt"
    )


def test_listen_never_looks_ahead(tmp_path):
    for name, labels in (("a", TRAM.labels), ("b", TRAM.labels[:30] + [7] * 34)):
        (tmp_path / f"{name}.mid").write_bytes(
            midi_bytes([("Piano", blocks(labels))], [4] * 16, tempo=47)
        )
    first, second = (lines("listen", tmp_path / f"{name}.mid", "--as", "keys") for name in "ab")
    assert [line["chord"] for line in first] == names(TRAM)
    assert list(first[0]) == [
        "beat",
        "position",
        "chord",
        "forecast",
        "confidence",
        "time",
        "form",
        "tune",
        "tempo",
        "sureness",
    ]
    assert {(line["tempo"], line["sureness"]) for line in first} == {(47, 1)}
    assert first[47]["time"] == pytest.approx(60, abs=1e-3)
    assert first[:30] == second[:30]


@pytest.mark.parametrize(("role", "kind"), [("keys", KeyNote), ("melody", MelodyNote)])
def test_a_file_gives_the_engine_its_velocities_and_its_drums(tmp_path, role, kind):
    track = MidiTrack([Message("note_on", channel=9, note=36, velocity=99)])
    for pitch, velocity in ((60, 21), (64, 120), (60, 55)):
        track.append(Message("note_on", note=pitch, velocity=velocity))
        track.append(Message("note_off", note=pitch, time=480))
    MidiFile(tracks=[track]).save(tmp_path / "a.mid")
    inputs = [event for _, event in offline.midi_inputs(read_midi(tmp_path / "a.mid"), role)]
    assert [event.velocity for event in inputs if type(event) is kind] == [21, 0, 120, 0, 55, 0]
    assert DrumHit(36, 99) in inputs


def test_listen_to_a_melody(melody):
    heard = lines("listen", melody, "--as", "melody", "--style", "rock")
    assert len(heard) == 64 and heard[-1]["chord"].startswith("C:")


@pytest.mark.parametrize("suffix", ["txt", "mid", "musicxml"])
@pytest.mark.parametrize("method", ["default", "cremo"])
def test_what_harmonise_writes_holds_its_chords(melody, suffix, method):
    out = melody.with_name(f"out.{suffix}")
    chords = [
        line["chord"]
        for line in lines("harmonise", melody, "--method", method, "--style", "rock", "--out", out)
    ]
    written = parse_chart(out.read_text()) if suffix == "txt" else read_score(out).chart()
    assert len(chords) == 64
    if (method, suffix) != ("cremo", "mid"):  # a slash chord's notes have more than one name
        assert names(written) == chords


def test_harmonise_never_overwrites_its_input(melody):
    before = melody.read_bytes()
    assert "the melody itself" in refusal("harmonise", melody, "--out", melody, "--force")
    assert "its bars are 1 to 16" in refusal("harmonise", melody, "--lock", "99=C")
    assert melody.read_bytes() == before


def test_a_style_is_trained_from_a_folder_without_torch(melody, tmp_path):
    (tmp_path / "mine").mkdir()
    chords = parse_chart("|: C6 | F6 | G7 | C6 | Am6 | Dm6 | G7 | C6 :|").labels
    (tmp_path / "mine" / "a.mid").write_bytes(
        midi_bytes([("", air().melody), ("", blocks(chords))], air().metres)
    )
    (tmp_path / "torch.py").write_text("raise ImportError")
    assert (
        forechord("train", "style", "--charts", "mine", "--base", "rock", cwd=tmp_path).returncode
        == 0
    )
    assert set(find_style(str(tmp_path / "style.npz")).table("changes")[:, 2]) == {0, *chords}
    assert len(lines("harmonise", melody, "--style", tmp_path / "style.npz")) == 64


def recorded(serve, path, *tunes):
    daemon = serve("--record", path)
    for tune in tunes:
        daemon.send("/reset")
        for beat, chord in enumerate(tune):
            daemon.send("/beat", beat % 4 + 1, chord)
            daemon.wait("/forecast", beat)
    daemon.__exit__()
    return path


def test_replay_reports_each_tune_and_tries_other_models(serve, tmp_path):
    take = recorded(serve, tmp_path / "<take>", names(TRAM) * 3, names(TRAM)[:32])

    def overall(*options):
        return list(
            map(int, re.findall(r"Forecast +(\d+)%", forechord("replay", take, *options).stdout))
        )

    recall, paper, book = (
        overall("--report", tmp_path / "r.html"),
        overall("--model", "multiscale"),
        overall("--book", DEMO_TUNES),
    )
    assert len(recall) == 2 and paper[0] + 20 < recall[0] < book[0]
    assert "&lt;take&gt;" in (tmp_path / "r.html").read_text()
    assert len(lines("replay", take)) == 224
    assert "holds 2 tunes" in refusal("chart", take)


def test_three_choruses_with_slips_export_to_one(serve, tmp_path):
    tune = next(tune for tune in unheard_tunes() if len(tune) == 128)
    played = [HARTE[label] for label in tune.labels] * 3
    for start in (20, 170, 300, 340):
        played[start : start + 2] = ["F#:min6"] * 2
    chart = forechord("chart", recorded(serve, tmp_path / "take", played)).stdout
    assert parse_chart(chart).labels == tune.labels.tolist()


def test_a_midi_file_exports_to_a_chart(tmp_path):
    (tmp_path / "a.mid").write_bytes(midi_bytes([("Piano", blocks(TRAM.labels * 2))], [4] * 32))
    assert parse_chart(forechord("chart", tmp_path / "a.mid").stdout).bars == TRAM.bars


def test_patches_are_copied_but_never_over_an_edit(tmp_path):
    assert "forechord.maxhelp" in forechord("patches", tmp_path).stdout
    (tmp_path / "pd" / "forechord.pd").write_text("mine")
    assert "differs" in refusal("patches", tmp_path)
    assert (tmp_path / "pd" / "forechord.pd").read_text() == "mine"


def test_doctor_explains_a_missing_midi_system(monkeypatch):
    monkeypatch.setenv("MIDO_BACKEND", "no_such_backend")
    result = forechord("doctor", "--listen", free_port(), "--seconds", 0)
    assert (
        "OSC works without it" in result.stdout and "is free" in result.stdout and not result.stderr
    )


def test_the_cost_of_following_is_measured():
    printed = forechord("bench", "follow", "--beats", 4).stdout
    assert len(re.findall(r"(eighths|Drums)( \| -?\d+\.\d+){4}", printed)) == 2


@pytest.mark.parametrize("from_a_file", [False, True])
def test_a_short_gig_with_everything_on_misses_nothing(tmp_path, from_a_file):
    takes = ("--takes", write_midi(tmp_path / "take.mid", 40, False)) if from_a_file else ()
    printed = forechord("bench", "gig", "--hours", 0.02, "--book", DEMO_TUNES, *takes).stdout
    rows = re.findall(r"\| \d \| (\d+) \| (\d+) \| (\d+)", printed)
    beats, missed, errors = (sum(map(int, column)) for column in zip(*rows))
    counted_in = 1.2 * (120 if from_a_file else 160) - 10
    assert len(rows) == 4 and abs(beats - counted_in) < 5 and missed == errors == 0


def test_a_long_gig_runs_on_with_no_reset_after_its_first_takes(tmp_path):
    take = write_midi(tmp_path / "take.mid", 4, False)
    played = list(takewhile(lambda timed: timed[0] < 600, night([take])))
    resets = [time for time, packet in played if packet == encode("/reset")]
    assert len(resets) == 10 and played[-1][0] > 3 * resets[-1]
