import io
import re
import threading
import zipfile
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import mir_eval
import numpy as np
import pytest

from forechord.formats.model import SHIPPED, SHIPPED_STYLES, Model
from forechord.formats.style import find_style
from forechord.theory.alphabet import TRANSPOSED, chord_of
from forechord.theory.score import Note, Score
from forechord.theory.symbols import parse_chord
from forechord_training.corpora import chords, piano
from forechord_training.corpora.humdrum import read_humdrum
from forechord_training.corpora.lead_sheets import Sheet, split_sheets, tune_of
from forechord_training.corpora.sources import SOURCES
from forechord_training.corpora.splits import NEVER_LEARNED, TEST, Repertoire, title_hash, title_key
from forechord_training.corpora.tune import Tune
from forechord_training.paper.windows import windows_of
from support import KETTLE, LANTERN, TRAM, corpus, forechord, refusal, unheard_tunes


def test_repeating_the_last_chord_scores_as_in_the_paper():
    tunes = list(chords.realbook(corpus("realbook")))
    assert (len(tunes), sum(map(len, tunes))) == (2846, 539_608)
    for alphabet, published in ((25, 34.2), (85, 31.6), (169, 31.1)):
        windows = windows_of(tunes, alphabet)
        assert 100 * (windows.future == windows.past[:, -1:]).mean() == pytest.approx(
            published, abs=0.5
        )


def test_every_symbol_of_every_corpus_parses():
    data = corpus(*chords.READERS, "cocopops-billboard", "chord-jazzification")
    assert [len(list(read(data))) for read in chords.READERS.values()] == [2846, 2614, 739, 355]
    assert len(list(piano.jazzification(data))) == 50
    assert len([read_humdrum(path) for path in (data / "cocopops-billboard").rglob("*.hum")]) == 214
    band_in_a_box = {
        line.split()[5]
        for path in (data / "realbook").rglob("*.xlab")
        for line in path.read_text().splitlines()
        if line
    }
    assert all(parse_chord(symbol).pitch_classes for symbol in band_in_a_box)


def test_harte_labels_agree_with_mir_eval():
    data = corpus("realbook", "mcgill-billboard", "pop909")
    files = [
        *(data / "realbook").rglob("*.xlab"),
        *(data / "mcgill-billboard").rglob("0*.txt"),
        *(data / "pop909").rglob("chord_midi.txt"),
    ]
    found = {
        word
        for path in files
        for word in re.findall(r"(?<=\s)[A-G][#b]*:\S+", path.read_text(errors="replace"))
    }
    valid = [label for label in found if mir_eval.chord.CHORD_RE.match(label)]
    assert len(valid) > 1000
    for label in valid:
        root, bitmap, bass = mir_eval.chord.encode(label, reduce_extended_chords=True)
        chord = parse_chord(label)
        assert (chord.root, chord.bass, chord.pitch_classes) == (
            root,
            bass,
            {(root + s) % 12 for s in bitmap.nonzero()[0]},
        ), label


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("1 Fine Day", "One fine day"),
        ("Flyin' Home - Hampton", "Flying_Home"),
        ("The Café (Slow)", "Cafe"),
    ],
)
def test_titles(one, other):
    assert title_key(one) == title_key(other)


def test_a_held_out_tune_takes_its_copies_with_it():
    def tune(title, chart, shift=0):
        return Tune.from_bars(
            title, "realbook", [TRANSPOSED[shift, list(bar)] for bar in chart.bars]
        )

    disguised = tune("Other name", TRAM._replace(bars=TRAM.bars[:-1] * 2), 4)
    repertoire = Repertoire(
        [disguised, tune("the tram", KETTLE), tune("Lantern", LANTERN)], [tune("Tram", TRAM)]
    )
    assert [t.title for part in repertoire.split() for t in part] == ["Lantern"]


def test_no_unheard_tune_is_in_the_training_split():
    tunes = unheard_tunes()
    repertoire = Repertoire.load(corpus(*chords.READERS), chords.READERS, None)
    held = Repertoire(repertoire.tunes, tunes)
    trained = [*held.split().train, *held.paper_split(0).train]
    assert not {title_key(t.title) for t in trained} & {title_key(t.title) for t in tunes}
    assert np.array([len(part) for part in held.paper_split(0)]) / 2846 == pytest.approx(
        [0.6, 0.2, 0.2], abs=0.02
    )


def test_no_shipped_model_saw_a_test_tune():
    repertoire = Repertoire.load(corpus(*chords.READERS), chords.READERS, None)
    kept_out = [*repertoire.split().test, *unheard_tunes()]
    hashes = set(map(title_hash, [*NEVER_LEARNED, *(tune.title for tune in kept_out)]))
    networks = {path.stem: Model(path, path.stem.split("-")[0]) for path in SHIPPED.glob("*.onnx")}
    for model in (*networks.values(), *map(find_style, SHIPPED_STYLES)):
        assert not hashes & set(model.manifest["titles"].split())
    assert title_hash("Auld Lang Syne") in networks["harmony"].manifest["titles"]


def test_download_from_a_loopback_mirror(tmp_path):
    source, inner = SOURCES["realbook"], io.BytesIO()
    with zipfile.ZipFile(inner, "w") as archive:
        archive.writestr("jazz_xlab/Why?.Mgu.xlab", "1:1 0.0 4 2.0 C:maj7 CMaj7 C\n")
        archive.writestr("../escaped.xlab", "")
    path = tmp_path / "site" / source.repository / "archive" / f"{source.commit}.zip"
    path.parent.mkdir(parents=True)
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("top/more_data_to_play_with/jazz_xlab.zip", inner.getvalue())
    with HTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path / "site")
    ) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        options = (
            "--data",
            tmp_path / "data",
            "--mirror",
            f"http://127.0.0.1:{server.server_port}",
        )
        listing = forechord("data", "realbook", *options).stdout
        failure = forechord("data", "pop909", *options).stderr
        server.shutdown()
    assert re.search("realbook +present", listing) and "cannot download" in failure
    assert [len(tune) for tune in chords.realbook(tmp_path / "data")] == [4]
    assert [path.name for path in (tmp_path / "data").iterdir()] == ["realbook"]
    assert "forechord data" in refusal("train", "--data", tmp_path, "--out", tmp_path / "m")


def test_versions_of_a_melody_are_on_one_side_of_the_split():
    rng, sheets = np.random.default_rng(0), []
    for number in range(300):
        line = [Note(at, at + 1, int(x)) for at, x in enumerate(rng.integers(55, 80, 32))]
        for title, shift in ((f"song {number}", 0), (f"hymn {number}", 5)):
            chords = [(at, chord_of(int(rng.integers(1, 25)))) for at in range(0, 32, 4)]
            title = "Greensleeves" if title == "song 0" else title
            sheets.append(Sheet(Score(title, [4] * 8, line, chords).transposed(shift), "wikifonia"))
    repertoire = Repertoire([])
    split = split_sheets(sheets, repertoire)
    sides = [{sheet.score.title for sheet in part} for part in split]
    assert all(f"song {n}" in x for x in sides for n in range(300) if f"hymn {n}" in x)
    assert len(split.train) > 400 and split.test
    assert not {"Greensleeves", "hymn 0"} & set().union(*sides)
    # No other model, which goes by titles and chords alone, may have learned a test tune.
    assert max(repertoire.lots(tune_of(sheet.score) for sheet in split.test)) < TEST
