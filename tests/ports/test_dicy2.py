import os
import time

import numpy as np
import pytest

from dicy2_stand_in import StandIn
from forechord.bench.material import write_midi
from forechord.engine.events import Forecast
from forechord.formats.midi import midi_bytes
from forechord.ports import udp
from forechord.ports.dicy2.scenario import Vocabulary, query
from forechord.ports.osc_packets import decode, encode
from forechord.theory.alphabet import HARTE
from forechord.theory.score import Note
from support import TRAM, eventually, free_port, labels, names, unheard_tunes


def test_a_thousand_beats_are_accepted_and_filled(serve, ports):
    """The test stands where Max would: it owns the reply port and the agent."""
    tunes, spelt = unheard_tunes(), Vocabulary().names
    memory = np.concatenate([tune.labels[:64] for tune in tunes[-9:]])[:500].tolist()
    with udp.listen(udp.Address("127.0.0.1", ports[1]), "")[0] as host:
        host.settimeout(10)

        def reply(*kinds):
            while True:
                ((_, words),) = decode(host.recv(65536))
                assert words[0] != "error", words
                if words[0] in kinds:
                    return words

        def tell(*message):
            host.sendto(encode(*message), ("127.0.0.1", ports[0]))

        agent = f"/test{os.getpid()}"
        tell("/server", "create_agent", agent, "chordlabel")
        reply("initialized")
        for index, label in enumerate(memory):
            tell(agent, "learn_event", "chordlabel", spelt[label], f"e{index}")
            reply("new_event_learned")
        types = ",".join({spelt[label].split()[1] for label in memory})
        daemon, filled = serve("--dicy2", ports[0], "--agent", agent, "--agent-types", types), []
        for tune in tunes:
            daemon.send("/reset")
            for label, position in zip(tune.labels, tune.positions.tolist()):
                daemon.send("/beat", position, HARTE[label])
                filled += [
                    not reply("query_result_iterative")[4].startswith("None") for _ in range(8)
                ]
            if len(filled) >= 8000:
                break
        tell("/server", "delete_agent", agent)
    assert len(filled) >= 8000 and np.mean(filled) >= 0.98


def test_the_whole_loop_plays_the_forecast_transposed(serve, ports, synth, tmp_path):
    notes = [Note(beat, beat + 3.9, pitch) for beat in (0, 4) for pitch in (60, 64, 67)]
    (tmp_path / "c.mid").write_bytes(midi_bytes([("Piano", notes)], [4, 4]))
    daemon = serve(
        "--dicy2",
        ports[0],
        "--dicy2-replies",
        ports[1],
        "--teach",
        tmp_path / "c.mid",
        "--midi-backend",
        "jack",
        "--midi-out",
        "synth",
    )
    daemon.wait("/health", "Agent", 1, "ready")
    for position in (1, 2, 3):
        daemon.send("/beat", position, "Eb")
        time.sleep(0.3)
    eventually(lambda: {m.note % 12 for m in synth.messages if m.type == "note_on"} == {3, 7, 10})
    daemon.send("/stop")
    eventually(lambda: not synth.sounding())


def test_it_spares_anothers_agent_and_recovers_from_a_restart(serve, tmp_path):
    ports = free_port(), free_port()
    with StandIn(*ports) as server:
        server.create_agent("/forechord", "listlabel")
        daemon = serve(
            "--dicy2",
            ports[0],
            "--dicy2-replies",
            ports[1],
            "--teach",
            write_midi(tmp_path / "m.mid", 4, False),
        )
        daemon.wait("/health", "Agent", 1)
        assert [len(agent["memory"]) for agent in server.agents.values()] == [0, 16]
        assert not [entry for entry in server.log if "/forechord" in entry]
    assert daemon.wait("/health", "Agent", 0, "no reply")
    with StandIn(*ports) as server:
        daemon.wait("/health", "Agent", 1)
        daemon.send("/beat", 1, "C")
        eventually(lambda: any(entry[1] == "query" for entry in server.log))
        assert len(server.agents["/forechord"]["memory"]) == 16
        daemon.__exit__()
        eventually(lambda: not server.agents)


def test_the_agents_errors_are_passed_on_and_revisions_sent(serve):
    with StandIn(free_port(), free_port()) as server:
        server.create_agent("/chords", "listlabel")
        daemon = serve(
            "--dicy2",
            server.port,
            "--dicy2-replies",
            server.reply_port,
            "--agent",
            "chords",
            "--agent-labels",
            "list",
        )
        daemon.send("/tempo", 20)
        daemon.send("/beat", 1, names(TRAM)[0])
        daemon.send("/chord", "E7")
        assert "Dicy2: no memory" in daemon.wait("/error")[1]
        queries = eventually(lambda: [entry for entry in server.log if entry[1] == "query"][1:])
        assert queries[0][5:9] == ("None", "listlabel", "[", "E 7")


def forecast(symbols, confidence=(1,) * 8):
    return Forecast(0, 0, tuple(labels(symbols)), confidence, np.eye(169)[labels(symbols)])


def test_the_scenario_keeps_to_the_memorys_types_and_spelling():
    words = query(
        Vocabulary(types=["min7,7,maj7"]), forecast("Dm G7 C6 N Bm7b5 E7 Am7 Am7"), "send", 0
    )
    assert words[3:6] == ["D min7", "G 7", "C maj7"] and words[7] == "B min7"
    assert Vocabulary(spelling=["m7=-7"]).names[labels("Dm7")[0]] == "D -7"


@pytest.mark.parametrize(
    ("kind", "unsure", "confidence", "expected"),
    [
        ("chord", "shorten", (1, 1, 1, 0, 1, 1, 1, 1), ["C maj"] * 3),
        ("chord", "shorten", (0,) * 8, ["C maj"] * 2),
        ("list", "free", (1, 0) * 4, ["C maj", "None"] * 4),
    ],
)
def test_confidence_steers_the_scenario(kind, unsure, confidence, expected):
    assert query(Vocabulary(kind), forecast("C " * 8, confidence), unsure, 0.4)[3:-1] == expected


def test_a_wholly_unsure_chord_agent_plays_freely():
    assert query(Vocabulary(), forecast("C " * 8, (0,) * 8), "free", 0.4) == [8]
