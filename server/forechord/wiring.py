"""Connects a daemon to the ports that its config asks for. Each is imported only if it is used."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import partial
from itertools import zip_longest
from threading import Thread

from forechord.assembly import Parts
from forechord.config import Config
from forechord.daemon import Daemon
from forechord.engine.book.cues import Cues
from forechord.errors import ForechordError
from forechord.ports import udp
from forechord.ports.osc import OscIn, OscOut
from forechord.ports.terminal import Terminal

_DICY2_REPLIES = udp.Address("127.0.0.1", 1233)


@contextmanager
def running(config: Config) -> Iterator[Daemon]:
    skipped: list[str] = []
    alphabet = config.settings.alphabet
    try:
        parts = Parts.load(
            config.model, alphabet, config.style, config.book, config.set_list, skipped.append
        )
    except ForechordError as error:
        raise ForechordError("; ".join([*skipped[:1], str(error)])) from error
    if parts.book and config.settings.cue is not None:  # a mistake must not wait for the first beat
        cues = Cues(parts.book)
        cues.course(cues.named(config.settings.cue), config.settings.practice)
    with closing(Daemon(parts, config.settings)) as daemon:
        daemon.stop_on_signals()
        extras = set(config.also)
        osc = daemon.add(OscIn(config.listen, extras, daemon.post))
        for target in config.send:
            osc.refuse_loop(target)
        agents = config.settings.agents
        daemon.add(OscOut(config.send, config.spelling, extras, agents, daemon.health, daemon.post))
        news = [
            f"listening on {' and '.join(map(str, osc.addresses))}, sending to "
            f"{', '.join(map(str, config.send))}"
        ]
        if parts.book:
            tunes = len(parts.book.titles)
            news += [*skipped, f"{tunes:,} tune{'s' * (tunes != 1)} in the book"]
        _midi(daemon, config, news)
        if config.settings.band and not (config.midi_out or config.stage):
            news.append("the band has no synth to play on; add --midi-out NAME, or --stage")
        if config.dicy2:
            _agents(daemon, config, parts, news)
        if config.settings.clock == "link":
            from forechord.ports.link import Link

            daemon.add(
                Link(config.settings.tempo, lambda: daemon.engine.transport.bar, daemon.post)
            )
        if config.stage:
            _stage(daemon, config, parts, news)
        if config.record:
            from forechord.ports.recorder import Recorder

            recorder = daemon.add(Recorder(config.record, config.recorded(), daemon.post))
            daemon.watchers.append(recorder.record)
            news.append(f"recording to {recorder.path}")
        terminal = daemon.add(Terminal())
        for line in news:
            terminal.say(line)
        yield daemon


def _midi(daemon: Daemon, config: Config, news: list[str]) -> None:
    if not (config.midi_in or config.midi_out or config.clock_out):
        if config.settings.clock == "midi" and not config.page_hears_midi:
            raise ForechordError("--clock midi needs a port to listen on; add --midi-in NAME")
        return
    from forechord.ports.midi_in import MidiIn
    from forechord.ports.midi_routing import Router

    _midi_outputs(daemon, config, news)
    for name in config.midi_in:
        router = Router(config.role, dict(config.control))
        port = MidiIn(name, config.midi_backend, router, daemon.mailbox, daemon.post)
        news.append(f"MIDI in: {daemon.add(port).device.name}")


def _midi_outputs(daemon: Daemon, config: Config, news: list[str]) -> None:
    from forechord.ports.midi_out import MidiOut

    backend, gear = config.midi_backend, None
    if config.midi_out:
        channel = config.settings.midi_channel
        synth = daemon.add(MidiOut(config.midi_out, backend, channel, daemon.post))
        news.append(f"MIDI out: {synth.device.name}")
        if config.clock_out and synth.device.is_called(config.clock_out):
            gear = synth  # some systems let a port be opened only once
    if config.clock_out:
        gear = gear or daemon.add(MidiOut(config.clock_out, backend, None, daemon.post))
        gear.led = True
        news.append(f"MIDI clock out: {gear.device.name}")


def _stage(daemon: Daemon, config: Config, parts: Parts, news: list[str]) -> None:
    from forechord.ports.midi_in import MidiIn
    from forechord.ports.midi_routing import Router
    from forechord.ports.stage.keyboards import PageKeyboards
    from forechord.ports.stage.port import Stage
    from forechord.ports.stage.process import PageOptions

    inputs = [port for port in daemon.ports if isinstance(port, MidiIn)]
    new_router = partial(Router, config.role, dict(config.control))
    keyboards = PageKeyboards(new_router, bool(inputs), daemon.post)
    for port in inputs:
        port.overhear = keyboards.heard_by_port
    options = PageOptions(
        config.stage_listen,
        titles=list(parts.book.titles) if parts.book else [],
        save_to=config.save_to,
        sounds=bool(config.settings.players) and not config.midi_out,
        hears_midi=config.page_hears_midi,
    )
    stage = daemon.add(Stage(options, daemon, keyboards))
    daemon.watchers.append(stage.took)
    news += [f"stage page: {stage.links.shared}", *stage.links.qr_code]
    if config.opens_page:
        import webbrowser

        # Some browsers keep their caller waiting until they close.
        Thread(target=webbrowser.open, args=[stage.links.here], daemon=True).start()


def _agents(daemon: Daemon, config: Config, parts: Parts, news: list[str]) -> None:
    from forechord.ports.dicy2.agent import AgentOptions
    from forechord.ports.dicy2.memory import Memory
    from forechord.ports.dicy2.port import Dicy2
    from forechord.ports.dicy2.scenario import Vocabulary
    from forechord.teaching import taught_memory

    assert config.dicy2
    ours, agents = bool(config.settings.agents), []
    for name, lesson, chart in zip_longest(config.agent, config.teach, config.teach_chart):
        memory = Memory() if ours else None
        if lesson:
            memory = taught_memory(lesson, chart, config.style, parts, news.append)
            news.append(f"the agent /{name} is taught {len(memory.events):,} beats of {lesson}")
        elif ours:
            news.append(f"the agent /{name} learns from your playing")
        else:
            news.append(f"driving a patch's agent, /{name}; --agent-learn 1 makes one that learns")
        spelling = (config.agent_labels, config.agent_spelling, config.agent_types)
        vocabulary = Vocabulary(*spelling, config.agent_transpose)
        agents.append(AgentOptions(name, vocabulary, memory, config.unsure, config.unsure_below))
    replies = config.dicy2_replies or (_DICY2_REPLIES if ours else None)
    try:
        sockets = udp.listen(replies, "--dicy2-replies") if replies else []
    except ForechordError as error:
        hint = "; to drive the agent of a patch that has it, add --agent NAME" * (not config.teach)
        raise ForechordError(f"{error}{hint}") from error
    daemon.add(
        Dicy2(
            config.dicy2, sockets, agents, lambda: daemon.engine.view.controls.agents, daemon.post
        )
    )
