"""The rehearsal report, in a terminal and in a real browser."""

import json
import random
import re
from itertools import count
from pathlib import Path
from typing import NamedTuple

import pytest
from click.testing import CliRunner
from playwright.sync_api import expect

from forechord.cli.replay import replay
from forechord.engine.events import SILENCE, UNKNOWN
from forechord.formats.book import DEMO_TUNES
from forechord.formats.text_chart import parse_chart
from forechord.theory.alphabet import TRANSPOSED
from forechord.theory.voicings import close_voicing
from pianist import left_hand, solo
from support import KETTLE, LANTERN, TRAM, forechord, labels, refusal

BLUES, BALLAD, WALTZ = (list(chart.bars) for chart in (KETTLE, TRAM, LANTERN))
REST = [[None] * 4]  # a bar in which nothing new is played
BOOKS = pytest.mark.parametrize("book", [None, DEMO_TUNES], ids=["no book", "book"])
HANDS = pytest.mark.parametrize("hands", ["typed", "keys", "pianist"])


def bars(text):
    return [list(bar) for bar in parse_chart(text).bars]


def with_bar(tune, number, *replacements):
    return [*tune[: number - 1], *replacements, *tune[number:]]


def moved(tune, semitones):
    return [TRANSPOSED[semitones, bar].tolist() for bar in tune]


class Take:
    """Builds a recording, a few bars at a time."""

    def __init__(self, hands="typed", book=None, **engine):
        self.hands, self.book, self.engine = hands, book, engine
        self.rows, self.time, self.period = [], 100.0, 0.5

    def send(self, *event):
        self.rows.append([self.time - 0.03, *event])
        return self

    def play(self, bars, bpm=None, late=0.0, positions=True):
        """`bpm` is reached by the last beat. The notes are `late` by so many seconds."""
        beats = [(label, at) for bar in bars for at, label in enumerate(bar, 1)]
        times, first = [], 60 / self.period
        for index, (_, position) in enumerate(beats, 1):
            times.append(self.time)
            self.rows.append([self.time, "Beat", position if positions else 0, None])
            self.period = 60 / (first + ((bpm or first) - first) * index / len(beats))
            self.time += self.period
        times.append(self.time)
        chords = [label for label, _ in beats]
        if self.hands == "typed":
            for time, label, last in zip(times, chords, [None, *chords]):
                if label not in (None, last):
                    self.rows.append([time - 0.02, "ChordChange", label])
        elif any(chords):
            for start, end, pitch in self._notes(beats):
                for beat, velocity in ((start, 76), (end, 0)):
                    at = int(beat)
                    time = times[at] + (beat - at) * (times[at + 1] - times[at]) + late
                    self.rows.append([time, "KeyNote", int(pitch), velocity])
        return self

    def _notes(self, beats):
        chords = [label for label, _ in beats]
        if self.hands == "pianist":
            return left_hand(chords) + solo(chords)
        return [
            (at, at + 0.85, pitch)
            for at, chord in enumerate(chords)
            for pitch in close_voicing(chord)
        ]

    def fermata(self, beats):
        self.send("Hold", True).play([[None] * beats], positions=False)
        return self.send("Hold", False)

    def write(self, path):
        book = [str(self.book)] if self.book else []
        settings = {"model": "recall", "style": "jazz", "book": book, "set_list": None}
        settings["engine"] = self.engine
        header = {"forechord": "recording", "format": 2, "settings": settings}
        rows = sorted(self.rows, key=lambda row: row[0])
        path.write_text("".join(json.dumps(row) + "\n" for row in [header, *rows]))
        return path


class Report(NamedTuple):
    text: str
    page: Path

    @property
    def places(self):
        return re.findall(r"^  (.*\b[Bb]ars? \d.*: .*)$", self.text, re.MULTILINE)


@pytest.fixture
def report(tmp_path):
    numbers = count()

    def make(take, name="take.jsonl"):
        page = tmp_path / f"{next(numbers)}.html"
        arguments = [str(take.write(tmp_path / name)), "--report", str(page)]
        result = CliRunner().invoke(replay, arguments, catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return Report(result.stdout, page)

    return make


@pytest.fixture
def opened(browser):
    with browser.new_page() as page:

        def open_page(report):
            page.goto(report.page.as_uri())
            return page

        yield open_page


def bar_of(page, chorus, number):
    passage = page.locator(".passage", has=page.get_by_text(f"Chorus {chorus}", exact=True))
    return passage.locator(".bar", has=page.locator(".number").get_by_text(str(number), exact=True))


def outline(page):
    return page.locator(".passage h4, .pause").all_inner_texts()


def beats_scored(report):
    return len(re.findall(r"[.x]", "".join(re.findall(r"\|.*\|", report.text))))


@BOOKS
@HANDS
def test_silence_before_and_after_is_marked_and_not_counted(report, opened, hands, book):
    made = report(Take(hands, book).play(REST * 2).play(BLUES * 2).play(REST * 12))
    page = opened(made)
    assert outline(page) == ["Silence, 2 bars", "Chorus 1", "Chorus 2", "Silence, 12 bars"]
    expect(page.locator(".facts")).to_contain_text("24 bars played · 2 choruses of 12 bars")
    expect(page.locator(".bar")).to_have_count(24)
    assert "24 bars played" in made.text and not made.places
    assert 20 * 4 < beats_scored(made) <= 23 * 4


@BOOKS
@HANDS
@pytest.mark.parametrize("length", [5, 12])
def test_a_break_between_choruses_is_no_chorus_and_no_slip(report, opened, hands, book, length):
    made = report(Take(hands, book).play(BLUES * 2).play(REST * length).play(BLUES * 2))
    choruses = [f"Chorus {number}" for number in (1, 2, 3, 4)]
    assert outline(opened(made)) == [*choruses[:2], f"Silence, {length} bars", *choruses[2:]]
    assert "48 bars played" in made.text and not made.places


@HANDS
def test_laying_out_keeps_the_place_in_the_chorus(report, opened, hands):
    take = Take(hands, DEMO_TUNES).send("Cue", "kettle").play(BLUES + BLUES[:4]).play(REST * 4)
    made = report(take.play(BLUES[8:] + BLUES))
    page = opened(made)
    assert outline(page) == ["Chorus 1", "Chorus 2", "Chorus 3"] and not made.places
    expect(page.locator(".bar.silent .number")).to_have_text(["5", "6", "7", "8"])
    expect(bar_of(page, 2, 5).locator(".played")).to_have_text("silence")


@pytest.mark.parametrize("last", [[None] * 4, [SILENCE] * 4], ids=["left on", "ended"])
def test_a_tune_played_once_ends_with_its_last_chord(report, opened, last):
    page = opened(report(Take().play(BALLAD + [last] * 12)))
    assert outline(page) == ["As played", "Silence, 12 bars"]
    expect(page.locator(".number").last).to_have_text("16")


def test_a_host_that_goes_on_sending_the_last_chord_has_stopped_too(report):
    take = Take().play(BLUES * 2)
    for _ in range(12):
        take.play([[BLUES[-1][-1]] * 4])
    assert "24 bars played" in report(take).text


def test_a_long_written_chord_is_not_silence(report):
    modal = bars("| Dm7 |") * 16 + bars("| Ebm7 |") * 8 + bars("| Dm7 |") * 4 + bars("| A7 |") * 4
    made = report(Take().play(modal * 3))
    assert "96 bars played" in made.text and not made.places


@BOOKS
@pytest.mark.parametrize("chorus", [1, 3])
def test_an_unreadable_chord_is_marked_as_one(report, opened, book, chorus):
    tunes = [BLUES] * 3
    tunes[chorus - 1] = with_bar(BLUES, 5, [UNKNOWN] * 4)
    made = report(Take(book=book).play([bar for tune in tunes for bar in tune]))
    bar = bar_of(opened(made), chorus, 5)
    expect(bar.locator(".played")).to_have_text("unreadable")
    expect(bar.locator(".right, .wrong")).to_have_count(0)
    assert made.places == [f"Chorus {chorus}, bar 5: a chord symbol could not be read"]


@pytest.mark.parametrize("hands", ["typed", "keys"])
def test_a_fermata_is_marked_and_spoils_nothing(report, opened, hands):
    take = Take(hands, DEMO_TUNES).send("Cue", "kettle").play(BLUES + BLUES[:8]).fermata(7)
    made = report(take.play(BLUES[8:]))
    page = opened(made)
    expect(bar_of(page, 2, 8).locator(".remark")).to_have_text("fermata")
    expect(page.locator(".bar")).to_have_count(24)
    expect(page.locator(".wrong, .bar.slip, .bar.time")).to_have_count(0)
    assert "^^^^^^^|" in made.text and not made.places


@HANDS
def test_the_first_bar_after_a_lead_in_is_not_scored(report, opened, hands):
    bar = bar_of(opened(report(Take(hands).play(REST * 2).play(BLUES * 2))), 1, 1)
    expect(bar.locator(".strip i")).to_have_class(["unscored"])
    expect(bar).to_have_class("bar")


@pytest.mark.parametrize("hands", ["typed", "keys"])
@pytest.mark.parametrize(
    ("book", "source"), [(None, "the other choruses have"), (DEMO_TUNES, "the chart has")]
)
def test_a_slip_is_named_by_its_chorus_and_bar(report, opened, hands, book, source):
    slipped = with_bar(BLUES, 6, labels("Am7") * 4)
    made = report(Take(hands, book).play(BLUES * 2 + slipped + BLUES))
    line = f"Chorus 3, bar 6: played Am7 where {source} Edim7"
    page = opened(made)
    assert made.places == page.locator(".places li").all_inner_texts() == [line]
    expect(page.locator(".number")).to_have_text([str(bar) for bar in range(1, 13)] * 4)
    expect(page.locator(".bar.slip")).to_have_count(1)
    page.get_by_role("link", name="Chorus 3, bar 6").click()
    expect(bar_of(page, 3, 6).and_(page.locator(":target"))).to_contain_text("for Edim7")


@BOOKS
def test_a_pianists_slip_stands_alone_among_the_listeners_doubts(report, book):
    slipped = with_bar(BALLAD, 12, labels("Bmaj7") * 4)
    (place,) = report(Take("pianist", book).play(BALLAD * 2 + slipped + BALLAD)).places
    assert place.startswith("Chorus 3, bar 12: played ") and " Bb" in place


def test_a_habit_is_one_line_and_colour_is_none(report):
    own_way = with_bar(with_bar(BALLAD, 3, labels("G7") * 4), 1, labels("F6") * 4)
    made = report(Take(book=DEMO_TUNES).send("Cue", "tram").play(own_way * 3))
    assert made.places == ["Choruses 1, 2 and 3, bar 3: played G7 where the chart has Gm7"]


@BOOKS
@pytest.mark.parametrize(
    ("chorus", "place"),
    [
        (with_bar(BLUES, 8, BLUES[7][:3]), "bar 8: a bar of 3, not 4"),
        (with_bar(BLUES, 8, BLUES[7][:1] * 5), "bar 8: a bar of 5, not 4"),
        (with_bar(BLUES, 8), "bar 7: then left out bar 8"),
        (with_bar(BLUES, 8, BLUES[7], BLUES[7]), "bar 8: played this bar twice"),
        (BLUES[:10] + BLUES[6:], "bar 10: then went back to bar 7"),
        (BLUES[:9], "bar 9: then went to the top, 3 bars early"),
    ],
)
def test_a_slip_in_the_form_is_one_line(report, book, chorus, place):
    made = report(Take(book=book).play(BLUES * 3 + chorus + BLUES))
    assert made.places == [f"Chorus 4, {place}"]


def test_a_beat_lost_under_a_clock_that_counts_on_is_one_line(report):
    played = BLUES * 2 + with_bar(BLUES, 8, BLUES[7][:3]) + BLUES
    beats = [label for bar in played for label in bar]
    made = report(Take().play([beats[at : at + 4] for at in range(0, len(beats), 4)]))
    assert made.places == ["Chorus 3, bar 8: a bar of 3, not 4"]


def test_an_odd_bar_is_found_with_no_form(report):
    made = report(Take().play(with_bar(BALLAD, 4, BALLAD[3][:3])))
    assert made.places == ["Bar 4: a bar of 3, not 4"]


def test_what_is_meant_is_not_a_slip(report, opened):
    intro, home = bars("| Dmaj7 | A | Dmaj7 | A |"), bars("| Bb6 |")
    made = report(Take().play(intro + BLUES * 3 + moved(BLUES, 2) + BLUES + home + REST * 3))
    choruses = ["Chorus 1", "Chorus 2", "Chorus 3", "Chorus 4, in C major", "Chorus 5"]
    assert outline(opened(made)) == ["Intro", *choruses, "Ending", "Silence, 3 bars"]
    assert not made.places


def test_a_chart_gives_its_intro_its_ending_and_its_bar_numbers(report, opened, tmp_path):
    chart = "Title: Steps\nIntro:\n| Ab | Gb |\nChorus:\n| C | Am | Dm | G7 | Em | A7 | D7 | G7 |\n"
    (tmp_path / "steps.txt").write_text(chart := chart + "Ending:\n| Db | C |")
    written = bars(chart)
    take = Take(book=tmp_path / "steps.txt").send("Cue", "steps")
    made = report(take.play(written[:10] + written[2:]))
    page = opened(made)
    assert outline(page) == ["Intro", "Chorus 1", "Chorus 2", "Ending"] and not made.places
    expect(bar_of(page, 2, 3).locator(".played")).to_have_text("C")


def test_a_jump_that_was_asked_for_and_a_fresh_start_are_not_slips(report):
    take = Take(book=DEMO_TUNES).send("Cue", "tram").play(BALLAD[:11])
    take.rows.append([take.time + 0.7, "Jump", 5])
    take.play(BALLAD[11:12] + BALLAD[4:] + BALLAD[:6]).send("Button", "stop")
    take.time += 20
    made = report(take.play(BALLAD))
    assert "3 choruses" in made.text and not made.places


def test_rushing_and_dragging_are_placed_and_drawn(report, opened):
    take = Take().play(BLUES + BLUES[:8]).play(BLUES[8:], bpm=131).play(BLUES + BLUES[:2])
    made = report(take.play(BLUES[2:6], bpm=112).play(BLUES[6:]))
    assert made.places == [
        "Chorus 2, bars 9-12: rushed from 120 to 131",
        "Chorus 4, bars 3-6: dragged from 131 to 112",
    ]
    page = opened(made)
    expect(page.get_by_role("img", name="Tempo from 120 to 112 BPM")).to_be_visible()
    expect(page.locator(".tempo rect")).to_have_count(2)
    expect(page.locator("script")).to_have_count(0)


def test_human_jitter_and_a_last_ritardando_are_not_slips(report):
    take, rng = Take().play(BLUES * 3).play(BLUES[:10]).play(BLUES[10:], bpm=80), random.Random(1)
    for row in take.rows:
        row[0] += rng.uniform(0, 0.04) * (row[1] == "Beat")
    assert not report(take).places


@pytest.mark.parametrize(("late", "words"), [(-0.05, "50 ms ahead of"), (0.06, "60 ms behind")])
def test_notes_off_a_steady_beat_are_placed(report, late, words):
    take = Take("keys").play(BLUES + BLUES[:4]).play(BLUES[4:10], late=late)
    made = report(take.play(BLUES[10:] + BLUES))
    assert made.places == [f"Chorus 2, bars 5-10: played {words} the beat"]


def test_a_delay_in_every_note_is_told_once(report):
    made = report(Take("keys").play(BLUES * 2, late=0.045))
    assert "usually 45 ms behind the beat" in made.text and not made.places


@HANDS
@pytest.mark.parametrize("between", [0, 6])
def test_two_tunes_from_the_book_are_two_with_no_reset(report, opened, hands, between):
    take = Take(hands, DEMO_TUNES).play(BLUES * 2).play(REST * between).play(BALLAD * 2)
    made = report(take)
    page = opened(made)
    expect(page.locator(".tune h2")).to_have_text(["1a. Kettle Blues", "1b. Last Tram Home"])
    expect(page.locator(".facts")).to_contain_text(["24 bars played", "32 bars played"])
    assert "(tune 1b)" in made.text and not made.places


def test_tunes_that_no_book_has_are_told_apart_by_their_forms(report, opened):
    page = opened(report(Take().play(BLUES * 3 + WALTZ * 3 + BALLAD * 3)))
    expect(page.locator(".tune h2")).to_have_text(["Tune 1a", "Tune 1b", "Tune 1c"])
    played = [f"{3 * len(tune)} bars played" for tune in (BLUES, WALTZ, BALLAD)]
    expect(page.locator(".facts")).to_contain_text(played)
    expect(page.locator(".passage:first-child .bar:first-child .played")).to_have_text(
        ["B♭7", "Dm7", "Fmaj7"]
    )


def test_chart_counts_tunes_as_the_report_does_and_a_medley_moves_no_number(report, tmp_path):
    take = Take(book=DEMO_TUNES).play(BLUES * 4 + BALLAD * 2)
    medley = take.write(tmp_path / "medley")
    made = report(take.send("Button", "reset").play(WALTZ * 2))
    assert re.findall(r"\(tune (\w+)\)", made.text) == ["1a", "1b", "2"]
    for number, tune in (("1a", KETTLE), ("1b", TRAM), ("2", LANTERN)):
        chart = forechord("chart", tmp_path / "take.jsonl", "--tune", number).stdout
        assert parse_chart(chart).labels == tune.labels
    whole = forechord("chart", medley)
    assert whole.returncode == 0 and "--tune 1a or 1b" in whole.stderr
    assert "has no tune 1c" in refusal("chart", medley, "--tune", "1c")
    assert "such as 2 or 2b" in refusal("chart", medley, "--tune", "0")


def test_a_long_list_shows_the_worst_first(report, opened):
    take = Take(book=DEMO_TUNES).send("Cue", "tram")
    for number in range(1, 15):
        take.play(with_bar(BALLAD, number, labels("F#m6") * 4))
    made = report(take)
    page = opened(made)
    assert len(made.places) == 10 and "And 4 smaller" in made.text
    expect(page.locator(".places li:visible")).to_have_count(10)
    page.get_by_text("4 smaller").click()
    expect(page.locator(".places li:visible")).to_have_count(14)


LAYOUT_FAULTS = """() => [...document.querySelectorAll("body *")].flatMap(element => {
    const text = [...element.childNodes].some(node => node.nodeType == 3 && node.data.trim());
    if (!text || !element.checkVisibility()) return [];
    const range = document.createRange();
    range.selectNodeContents(element);
    const box = range.getBoundingClientRect();
    const room = (element.closest(".bar") ?? document.documentElement).getBoundingClientRect();
    const cut = box.left < room.left || box.right > room.right + 0.5;
    const small = parseFloat(getComputedStyle(element).fontSize) < 12;
    return cut || small ? [element.textContent] : [];
})"""


@pytest.mark.parametrize("width", [320, 390, 768, 1280])
def test_everything_is_whole_and_readable_and_names_stay_text(report, browser, tmp_path, width):
    title = "<b>Bb#</b>&amp;" + "Long" * 20
    crowded = "| F#mMaj7 C#m7b5 Abdim7 Ebmaj7 | Bm7b5 E7 | Dbmaj7 Gbmaj7 | Am7b5 Abdim7 |"
    (tmp_path / "tune.txt").write_text(f"Title: {title}\n{crowded}")
    take = Take(book=tmp_path / "tune.txt").send("Cue", title)
    tune = bars(crowded)
    take.play(tune * 2 + with_bar(tune, 2, [UNKNOWN] * 4) + with_bar(tune, 3, tune[0]), bpm=140)
    made = report(take.send("Button", "reset").play(BLUES), name="<i>take.jsonl")
    size = {"width": width, "height": 800}
    with browser.new_page(viewport=size, is_mobile=True) as page:
        page.goto(made.page.as_uri())
        page.get_by_label("Show what was forecast instead").last.check()
        expect(page.locator(".instead").last).to_be_visible()
        assert page.evaluate("[innerWidth, document.documentElement.scrollWidth]") == [width] * 2
        assert page.evaluate(LAYOUT_FAULTS) == []
        expect(page.locator("h2").first).to_have_text(f"1. {title}")
        expect(page.locator("h1")).to_contain_text("<i>take.jsonl")


def test_a_practice_loop_is_not_a_slip(report):
    take = Take(book=DEMO_TUNES).send("Practise", "loop", 5, 8).send("Cue", "tram")
    made = report(take.play(BALLAD[4:8] * 4))
    assert "16 bars played" in made.text and not made.places


def test_a_melody_over_a_cued_chart_is_neither_silence_nor_slips(report, opened):
    take = Take(book=DEMO_TUNES).send("Cue", "tram").play(BALLAD + [[SILENCE] * 4] * 16)
    for start, end, pitch in solo(TRAM.labels):
        for beat, velocity in ((start, 80), (end, 0)):
            take.rows.append([100 + (64 + beat) / 2, "MelodyNote", pitch, velocity])
    made = report(take)
    assert outline(opened(made)) == ["Chorus 1", "Chorus 2"]
    assert "32 bars played" in made.text and not made.places
