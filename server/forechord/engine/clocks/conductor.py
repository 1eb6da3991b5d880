"""Keeps one clock in charge."""

from forechord.engine.clocks.followed import MidiTickClock, OscClock
from forechord.engine.clocks.free import InternalClock, LinkClock, TapClock
from forechord.engine.clocks.timeline import Timeline
from forechord.engine.settings import Settings

_MIDI_COAST = 8


class Conductor:
    def __init__(self, settings: Settings) -> None:
        bpm, lead, coast = settings.tempo, settings.latency / 1000, settings.coast
        self.osc = OscClock(bpm, coast or 0)
        self.midi = MidiTickClock(bpm, lead, _MIDI_COAST if coast is None else coast)
        self.tap = TapClock(bpm, lead)
        self.internal = InternalClock(bpm, lead)
        self.link = LinkClock(bpm, lead)
        self._pinned = settings.clock != "auto"
        self.active: Timeline = getattr(self, settings.clock) if self._pinned else self.osc

    def claim(self, clock: Timeline, playing: bool) -> bool:
        """Put `clock` in charge, unless the user chose another or another is playing."""
        if clock is not self.active:
            # Ticks with no Start are often just a keyboard that is switched on.
            idle_ticks = self.active is self.midi and not self.midi.started
            if self._pinned or (playing and not idle_ticks):
                return False
            self.active.running = False
            self.active = clock
        return True

    def set_tempo(self, bpm: float, time: float) -> None:
        """MIDI clock and Link keep their senders' tempo."""
        for clock in (self.internal, self.tap, self.osc):
            clock.set_tempo(bpm, time)
