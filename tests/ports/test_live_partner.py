"""An agent of forechord's own, through the daemon."""

import time
from itertools import pairwise

import pytest

from dicy2_stand_in import StandIn
from forechord import offline
from forechord.engine.events import NoteOut, Sound
from forechord.ports.dicy2.memory import KEPT_LIVE, MOST_LIVE, Memory, Slice
from forechord.ports.dicy2.planner import Choice, Planner
from forechord.theory.alphabet import chord_of, parse_label
from support import eventually, free_port, labels, refusal

PERIOD = 0.25


def with_agent(serve, ports, *options):
    daemon = serve("--dicy2", ports[0], "--dicy2-replies", ports[1], "--tempo", 240, *options)
    names = [f"Agent {name}" for option, name in pairwise(options) if option == "--agent"]
    for name in names or ["Agent"]:
        daemon.wait("/health", name, 1, seconds=20)
    return daemon


def play(daemon, chords, melody=True, period=PERIOD):
    """Types each chord, and plays its third. Gives all the replies."""
    replies = []
    for chord in chords:
        third = 60 + (chord_of(parse_label(chord)).root + (3 if "m" in chord else 4)) % 12
        daemon.send("/beat", 0, chord)
        for velocity in (90, 0):
            if melody:
                daemon.send("/melody", third, velocity)
            end = time.perf_counter() + period / 2
            while reply := daemon.receive(end - time.perf_counter()):
                replies.append(reply)
    return replies


def notes(replies):
    return [reply[1:] for reply in replies if reply[0] == "/note" and reply[3]]


def test_it_answers_with_the_players_own_notes_in_any_key(serve, ports, tmp_path):
    """The minor chords are learned after transposed queries, which would spoil them."""
    (tmp_path / "a.txt").write_text("| C | Eb | F#m | Am | Db | Bm | Gm | A |")
    chords = [chord for chord in ("C", "Eb", "F#m", "Am", "Db", "Bm", "Gm", "A") for _ in range(4)]
    take = tmp_path / "take.jsonl"
    daemon = with_agent(serve, ports, "--book", tmp_path / "a.txt", "--cue", "a", "--record", take)
    replies = play(daemon, chords[:16]) + play(daemon, chords[16:], melody=False)
    assert not [reply for reply in replies if reply[0] == "/error"]
    thirds = {4: 5, 5: 2, 6: 10, 7: 1}
    answers = [(int(beat + 0.01) // 4, pitch % 12) for _, pitch, _, _, beat in notes(replies)]
    late = [(bar, pitch) for bar, pitch in answers if bar in thirds]
    assert {bar for bar, _ in late} == set(thirds)
    assert all(pitch == thirds[bar] for bar, pitch in late)
    daemon.__exit__()
    again = [x.pitch for x in offline.replay(take, print) if isinstance(x, NoteOut) and x.velocity]
    assert again[: len(answers)] == [pitch for _, pitch, *_ in notes(replies)]


def test_several_agents_are_steered_by_name(serve, ports):
    names = ("--agent", "high", "--agent", "low")
    daemon = with_agent(
        serve, ports, *names, "--agent-register", "low=-2", "--agent-channel", "low=5"
    )
    played = notes(play(daemon, ["C"] * 12))
    sounded = {(name, pitch, channel) for name, pitch, _, channel, _ in played}
    assert sounded == {("high", 64, 1), ("low", 40, 5)}
    daemon.send("/agent", "mode", "off", "high")
    daemon.send("/agent", "register", 1.0)
    assert {tuple(note[:2]) for note in notes(play(daemon, ["C"] * 8))[-3:]} == {("low", 76)}


def test_what_it_hears_outlasts_the_server_and_stays_bounded(serve):
    ports = free_port(), free_port()
    with StandIn(*ports) as server:
        daemon = with_agent(serve, ports)
        play(daemon, ["C"] * 9)
        eventually(lambda: len(server.agents["/forechord"]["memory"]) == 8)
    play(daemon, ["Dm"] * 4)
    with StandIn(*ports) as server:

        def memory():
            return server.agents.get("/forechord", {}).get("memory", ())

        eventually(lambda: len(memory()) == 12)
        play(daemon, ["G7"] * (MOST_LIVE - 10), period=0.012)
        eventually(lambda: len(memory()) == KEPT_LIVE + 1)
        assert {label for label, _ in memory()} == {(7, "7")}
        daemon.send("/agent", "learn", 0)
        play(daemon, ["C"] * 4)
        assert len(memory()) == KEPT_LIVE + 1


def test_a_named_agent_with_no_other_option_is_a_patchs(serve):
    with StandIn(free_port(), free_port()) as server:
        server.create_agent("/chords", "chordlabel")
        daemon = serve("--dicy2", server.port, "--agent", "chords")
        play(daemon, ["C"] * 3)
        eventually(lambda: sum(entry[1] == "query" for entry in server.log) >= 3)
        assert {entry[1] for entry in server.log} == {
            *("set_delta_transformation", "set_performance_time", "query")
        }
        daemon.send("/agent", "mode", "off")
        assert "no agent of its own" in daemon.wait("/error")[1]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (("--agent-mode", "fours"), "needs a server"),
        (("--dicy2", 1, "--agent-mode", "sax=fours"), "the agents are forechord"),
        (("--dicy2", 1, "--agent-density", "lots"), "from 0 to 100"),
        (("--dicy2", 1, "--agent", "a", "--agent", "a"), "a name of its own"),
        (("--dicy2", 1, "--teach-chart", "x.txt"), "needs a --teach"),
    ],
)
def test_mistakes_are_refused(options, cause):
    assert cause in refusal("serve", "--listen", 0, *options)


@pytest.mark.parametrize(("continuity", "runs"), [(0, 1), (20, 4), (100, 8)])
def test_continuity_is_how_long_a_passage_is_followed(continuity, runs):
    c, d = labels("C D")
    memory = Memory(Slice(c, [Sound(0, 1, 60 + at, 80)]) for at in range(8))
    planner, pitches = Planner(memory, 0), []
    for beat in range(16):
        plan = planner.plan(beat, d, Choice(0, 2), continuity)
        pitches.append(plan.sounds[0].pitch)
    assert pitches == [62 + beat % runs for beat in range(16)]
