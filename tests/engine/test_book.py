import numpy as np
import pytest

from forechord.engine.book.book import Book
from forechord.engine.events import Beat, Button, Cue, Forecast, Jump, Match, MelodyNote, Problem
from forechord.theory.alphabet import TRANSPOSED, reduction
from forechord.theory.score import Note
from forechord.theory.voicings import close_voicing
from support import KETTLE, LANTERN, TRAM, Rig, labels, leading

TWIN = TRAM._replace(title="Twin", bars=TRAM.bars[:8] + KETTLE.bars[4:])
BOOK = Book([KETTLE, TRAM, LANTERN])


def test_it_names_the_tune_key_and_bar():
    rig = Rig(BOOK)
    beats = [(int(TRANSPOSED[3, label]), *place) for label, *place in TRAM.beats]
    assert rig.play(beats + beats[:5]) > 0.93
    assert (
        leading(rig.last(Match), 3) == ("Last Tram Home", 3, 2) and rig.last(Match).confidence > 0.9
    )


@pytest.mark.parametrize(
    "lead_in",
    [
        TRAM.beats[16:40],
        TRAM.beats[:8] + TRAM.beats[24:40],
        TRAM.beats[:16] + TRAM.beats[8:16] * 3 + TRAM.beats[16:40],
        KETTLE.beats + TRAM.beats[:40],
    ],
    ids=["from the middle", "a jump", "a vamp", "another tune"],
)
def test_it_finds_the_place(lead_in):
    rig = Rig(BOOK)
    rig.play(lead_in)
    assert rig.play(TRAM.beats[40:]) == 1


def test_it_follows_a_keyboard():
    rig = Rig(BOOK)
    for label, position, _ in TRAM.beats[:24]:
        rig.press(*close_voicing(label))
        rig.send(Beat(position))
        rig.wait(0.95)
        rig.lift(*close_voicing(label))
        rig.wait(0.05)
    assert list(rig.last(Forecast).labels) == TRAM.labels[24:32]


def test_it_follows_a_charts_melody():
    line = np.random.default_rng(2).integers(60, 72, 64).tolist()
    rig = Rig(
        Book([KETTLE, TRAM._replace(melody=[Note(at, at + 1, p) for at, p in enumerate(line)])])
    )
    for beat, pitch in enumerate(line[:24]):
        rig.send(Beat(beat % 4 + 1), 1)
        rig.send(MelodyNote(pitch + 2, 80))
    assert leading(rig.last(Match), 3) == ("Last Tram Home", 2, 6)
    assert list(rig.last(Forecast).labels) == TRANSPOSED[2, TRAM.labels[24:32]].tolist()


def test_the_band_wins_by_the_second_chorus():
    played = TRAM._replace(bars=[*TRAM.bars[:6], tuple(labels("Fmaj7") * 4), *TRAM.bars[7:]])
    rig = Rig(BOOK)
    rig.play(played.beats + played.beats[:24])
    assert list(rig.last(Forecast).labels[:4]) == labels("Fmaj7") * 4


def test_tunes_that_begin_alike_share_the_confidence():
    rig = Rig(Book([TRAM, TWIN]))
    rig.play(TRAM.beats[:28])
    assert rig.last(Match).confidence == pytest.approx(0.5, abs=0.05)
    rig.play(TRAM.beats[28:44])
    assert rig.last(Match).confidence > 0.9


def test_an_opening_that_many_tunes_share_is_followed_before_it_is_named():
    rig = Rig(BOOK)
    rig.play(TRAM.beats[:4])
    assert rig.last(Match).title == "Last Tram Home" and rig.last(Match).confidence < 0.1
    rig.play(TRAM.beats[4:16])
    assert rig.last(Match).is_named


def test_a_tune_outside_the_book_is_no_worse():
    assert Rig(Book([KETTLE, LANTERN])).play(TRAM.beats * 2) >= Rig().play(TRAM.beats * 2)


def test_a_cue_is_right_from_the_first_beat():
    rig = Rig(BOOK)
    rig.send(Cue("last TRAM"))
    assert list(rig.last(Forecast).labels) == TRAM.labels[:8]
    assert rig.play(TRAM.beats) == 1


def test_a_cue_is_not_lost_to_the_players_own_chart_of_the_tune():
    triads = reduction(25)[TRAM.labels]
    saved = TRAM._replace(title="Saved", bars=np.roll(triads, 1).reshape(-1, 4).tolist())
    rig = Rig(Book([TRAM, saved]))
    rig.send(Cue("last tram"))
    rig.play([(label, *place) for label, (_, *place) in zip(triads.tolist(), TRAM.beats)] * 3)
    assert {match.title for match in rig.outputs if type(match) is Match} == {TRAM.title}


def test_a_cue_gives_way_to_another_tune():
    rig = Rig(BOOK)
    rig.send(Cue("last tram"))
    rig.play(TRAM.beats + LANTERN.beats[:40])
    assert rig.last(Match).title == LANTERN.title


def test_a_jump_lands_on_the_next_bar_line():
    rig = Rig(BOOK)
    rig.play(TRAM.beats[:18])
    rig.send(Jump(13))
    rig.play(TRAM.beats[18:20])
    assert list(rig.last(Forecast).labels) == TRAM.labels[48:56]


def test_a_set_list():
    rig = Rig(Book([KETTLE, TRAM, LANTERN], ["paper lantern", "Kettle Blues"]))
    for name in ("next", "next", "previous", "previous"):
        rig.send(Button(name))
    assert [match.title for match in rig.all(Match)] == [
        "Paper Lantern",
        "Kettle Blues",
        "Paper Lantern",
    ]
    assert "no earlier tune" in rig.last(Problem).text


@pytest.mark.parametrize(("button", "title"), [(Button.NEXT, "Four"), (Button.PREVIOUS, "Three")])
def test_a_request_keeps_the_place_in_the_set(button, title):
    titles = ["One", "Two", "Three", "Four"]
    rig = Rig(Book([TRAM, *(KETTLE._replace(title=name) for name in titles)], titles))
    for event in (Button.NEXT, Button.NEXT, Button.NEXT, Cue("tram"), button):
        rig.send(event)
    assert rig.last(Match).title == title


@pytest.mark.parametrize(
    ("book", "event", "cause"),
    [
        (None, Cue("x"), "--book"),
        (BOOK, Cue("Ketle Blues"), "try 'Kettle Blues'"),
        (BOOK, Jump(2), "/cue"),
    ],
)
def test_mistakes_are_named(book, event, cause):
    rig = Rig(book)
    rig.send(event)
    assert cause in rig.last(Problem).text
