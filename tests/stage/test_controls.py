"""Each control, from the page to the daemon and back."""

import pytest
from playwright.sync_api import expect

from dicy2_stand_in import StandIn
from pages import SCRIPTS, play, press, recorded, until
from support import eventually, free_port


@pytest.fixture
def rig(jam, open_page, tmp_path):
    daemon = jam("--record", tmp_path / "take.jsonl", "--count-in", 0, "--tempo", 200)
    daemon.inputs = lambda kind: [row[2:] for row in recorded(tmp_path / "take.jsonl", kind)]
    return daemon, open_page(daemon.url)


def enter(page, label, value):
    page.get_by_label(label, exact=True).fill(str(value))
    page.keyboard.press("Tab")


def test_tempo_and_metre(rig):
    daemon, page = rig
    press(page, "Settings")
    enter(page, "Tempo", 180)
    press(page, "Faster")
    press(page, "Faster")
    press(page, "Slower")
    page.get_by_label("Beats in a bar").select_option("3")
    press(page, "Done")
    press(page, "Start")
    assert daemon.wait("/pulse", 3)[2:6] == [2, 1, 3, 184]
    daemon.send("/tempo", 90)
    press(page, "Settings")
    expect(page.get_by_label("Tempo", exact=True)).to_have_value("90")
    page.get_by_label("Beats in a bar").select_option("As I play")
    until(page, lambda: daemon.inputs("Metre") == [[3], [0]])
    enter(page, "Tempo", 9000)
    expect(page.get_by_label("Tempo", exact=True)).to_have_value("90")


def test_the_clock_changes_hands_without_a_break(rig):
    daemon, page = rig
    press(page, "Start")
    daemon.wait("/pulse")
    press(page, "Settings")
    for choice, name in (("Follow me", "follow clock"), ("Steady", "internal clock")):
        page.get_by_label("Clock").select_option(choice)
        daemon.wait("/status", "playing", name)
        _, beat, _, position, _, tempo, *_ = daemon.wait("/pulse")
        assert beat > 0 and position == beat % 4 + 1 and tempo == pytest.approx(200, abs=5)
    page.get_by_label("Clock").select_option("OSC host")
    expect(page.locator("#notice")).to_have_text("Start your host's clock.")


def test_style_levels_and_mutes(rig):
    daemon, page = rig
    press(page, "Settings")
    page.get_by_label("Style").select_option("Bossa")
    for part in ("bass", "drums", "comping"):
        page.get_by_label(f"{part.title()} level").press("ArrowLeft")
        press(page, f"Mute {part}")
        expect(page.get_by_label(f"Mute {part}")).to_have_attribute("aria-pressed", "true")
        until(page, lambda part=part: [part, "level", 95] in daemon.inputs("Mix"))
    assert daemon.inputs("BandStyle") == [["bossa"]]
    press(page, "Mute bass")
    expect(page.get_by_label("Mute bass")).to_have_attribute("aria-pressed", "false")
    daemon.send("/level", "drums", 40)
    daemon.send("/band", "pop")
    expect(page.get_by_label("Drums level")).to_have_value("40")
    expect(page.get_by_label("Style")).to_have_value("pop")


def test_practice(rig):
    daemon, page = rig
    daemon.send("/cue", "Kettle")
    press(page, "Settings")
    page.get_by_label("Concert key").select_option("C")
    expect(page.locator("#bars .chords").first).to_have_text("C7")
    enter(page, "Transpose, semitones", 2)
    expect(page.locator("#bars .chords").first).to_have_text("D7")
    enter(page, "First bar of the loop", 1)
    enter(page, "Last bar of the loop", 99)
    expect(page.locator("#settings .problem")).to_contain_text("the last is 12")
    enter(page, "Last bar of the loop", 1)
    enter(page, "Choruses", 2)
    enter(page, "Semitones up each chorus", 1)
    enter(page, "BPM faster each chorus", 10)
    press(page, "Done")
    press(page, "Start")
    assert daemon.wait("/forecast", 0)[3:11] == ["D:7"] * 3 + ["Eb:7"] * 5
    assert round(daemon.wait("/pulse", 6)[5]) == 210
    daemon.wait("/status", "waiting for clock", "stopped")
    press(page, "Settings")
    press(page, "Clear practice")
    expect(page.locator("#bars .chords").first).to_have_text("B♭7")
    expect(page.get_by_label("Concert key")).to_have_value("off")


def test_hold(rig):
    daemon, page = rig
    press(page, "Start")
    for pressed in (True, False):
        press(page, "Hold")
        expect(page.locator("#hold")).to_have_attribute("aria-pressed", str(pressed).lower())
        eventually(lambda pressed=pressed: daemon.wait("/pulse")[-1] == pressed)


def test_search_cue_next_and_previous(rig):
    _, page = rig
    press(page, "Tunes")
    expect(page.locator("#found button")).to_have_count(3)
    page.get_by_label("Search the book").fill("home TRAM")
    expect(page.locator("#found button")).to_have_text(["Last Tram Home"])
    page.keyboard.press("Enter")
    expect(page.locator("#title")).to_have_text("Last Tram Home")
    for step, title in (("Next", "Paper Lantern"), ("Previous", "Last Tram Home")):
        press(page, "Tunes")
        press(page, step)
        expect(page.locator("#title")).to_have_text(title)
    press(page, "Tunes")
    page.get_by_label("Search the book").fill("blues")
    press(page, "Kettle Blues")
    expect(page.locator("#title")).to_have_text("Kettle Blues")


def test_typing_in_a_field_plays_nothing(rig):
    daemon, page = rig
    press(page, "Tunes")
    page.get_by_label("Search the book").press_sequentially("a sad 1")
    expect(page.locator("#found-count")).to_have_text("No title has those words.")
    page.get_by_label("Search the book").fill("")
    page.keyboard.press("Escape")
    page.keyboard.press("Digit1")
    assert until(page, lambda: daemon.inputs("Button")) == [["downbeat"]]
    assert not daemon.inputs("KeyNote")


def test_each_page_is_written_for_its_own_instrument(rig, open_page):
    daemon, piano = rig
    horn = open_page(daemon.url)
    daemon.send("/cue", "Kettle")
    daemon.send("/beat", 1, "Bb7")
    press(horn, "Settings")
    for choice, chord in (("E♭ instruments", "G7"), ("B♭ instruments", "C7")):
        horn.get_by_label("Chords written for").select_option(choice)
        for place in ("#chord", "#ahead .name", "#bars .chords"):
            expect(horn.locator(place).first).to_have_text(chord)
    expect(piano.locator("#chord")).to_have_text("B♭7")
    horn.reload()
    expect(horn.locator("#chord")).to_have_text("C7")
    expect(horn.locator("#written-for")).to_have_text("for B♭")


def test_the_piano_can_be_put_away(rig):
    _, page = rig
    expect(page.locator("#piano")).to_be_visible()
    press(page, "Settings")
    page.get_by_label("Show the piano").uncheck()
    page.reload()
    expect(page.locator("#piano")).to_be_hidden()


def test_every_control_has_a_name_and_the_main_ones_are_reached_by_tab(rig):
    _, page = rig
    reached = []
    for _ in range(9):
        page.keyboard.press("Tab")
        reached.append(page.evaluate("document.activeElement.firstChild.textContent").strip())
    assert reached[1:] == [
        *("Tunes", "Settings", "Start", "Tap", "Beat one", "Hold", "New tune", "Panic")
    ]
    nameless = page.eval_on_selector_all(
        "button, input, select",
        "all => all.filter((x) => !(x.labels.length || x.ariaLabel || "
        "(x.localName === 'button' && x.textContent))).map((x) => x.outerHTML)",
    )
    assert not nameless


def test_the_partner_is_steered_and_sounded(jam, open_page, tmp_path):
    take = tmp_path / "take.jsonl"
    with StandIn(free_port(), free_port()) as server:
        agent = ("--dicy2", server.port, "--dicy2-replies", server.reply_port)
        muted = [word for part in ("bass", "drums", "comping") for word in ("--mute", part)]
        daemon = jam(*agent, *muted, "--record", take, "--clock", "internal", "--count-in", 0)
        page = open_page(daemon.url, SCRIPTS / "level-meter.js")
        press(page, "Settings")
        for label, choice in (("Register", "An octave up"), ("Role", "Answer my rests")):
            page.get_by_label(label).select_option(choice)
        for label in ("Density", "Continuity"):
            page.get_by_label(label).press("ArrowLeft")
        daemon.send("/chord", "C")
        for velocity in (100, 0) * 6:
            daemon.wait("/pulse")
            daemon.send("/melody", 64, velocity)
        assert daemon.wait("/note")[2] == 76
        until(page, lambda: page.evaluate("loudness()") > 0.05)
        page.get_by_label("Memory").select_option("Keep as it is")
        until(page, lambda: len(recorded(take, "SetManner")) == 5)
    assert [row[2:4] for row in recorded(take, "SetManner")] == [
        *(["register", 1], ["mode", "answer"], ["density", 95], ["continuity", 45], ["learn", 0])
    ]


def test_the_servers_absence_is_shown_until_it_is_back(jam, open_page):
    ports = free_port(), free_port()
    page = open_page(jam("--dicy2", ports[0], "--dicy2-replies", ports[1]).url)
    expect(page.locator("#notice")).to_contain_text("not replying")
    with StandIn(*ports):
        expect(page.locator("#health")).to_contain_text("Agent: ready")
        expect(page.locator("#notice.error")).to_have_count(0, timeout=3000)


def test_a_loop_is_marked_and_keeps_the_tunes_key(jam, open_page, tmp_path):
    (tmp_path / "a.txt").write_text("Key: F\n| F | C7 | Bb | Eb7 | Ab | Eb7 | C7 | F |")
    daemon = jam("--book", tmp_path, "--cue", "a", "--loop", "5-6", "--key", "G")
    page = open_page(daemon.url)
    play(daemon, (["Bb"] * 4 + ["F7"] * 4) * 3)
    expect(page.locator("#bars :not(.unlooped) > .number")).to_have_text(["5", "6"])
    expect(page.locator("#key")).to_have_text("G major")


def test_it_says_that_it_is_listening_for_the_beat(jam, open_page):
    page = open_page(jam().url)
    for key in "adg":
        page.keyboard.down(key)
    expect(page.locator("#notice")).to_contain_text("Listening for your beat")
