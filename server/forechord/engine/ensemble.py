"""Asks the players for each beat's notes, and hands them to the scheduler."""

from collections.abc import Callable
from dataclasses import replace

from forechord.engine.events import Forecast, Heard, NoteOut, Plan, Sound
from forechord.engine.grid import Pulse
from forechord.engine.loop_guard import LoopGuard
from forechord.engine.notes import NoteLog, Part
from forechord.engine.players import PLAYER_TYPES
from forechord.engine.players.player import BeatNote, Moment
from forechord.engine.scheduler import Scheduler
from forechord.engine.settings import Settings

_MOST_PLANS = 64  # beats; an agent plans eight ahead


class Ensemble:
    def __init__(
        self, settings: Settings, notes: NoteLog, guard: LoopGuard, emit: Callable[[NoteOut], None]
    ) -> None:
        self._notes, self._guard, self._emit = notes, guard, emit
        self._players = [PLAYER_TYPES[name]() for name in settings.players]
        # Each player's memory as the beat began, and as it will be for the next.
        self._memories = self._next_memories = [player.blank for player in self._players]
        self._plans: dict[int, tuple[Sound, ...]] = {}
        self._moment: Moment | None = None  # None while the players are silenced
        channels = dict.fromkeys(Part, settings.midi_channel)
        self.scheduler = Scheduler(channels, guard.velocity_for, self._send)

    def _send(self, note: NoteOut) -> None:
        self._emit(note)
        self._guard.sent(note)

    def plan(self, plan: Plan) -> None:
        self._plans[plan.beat] = plan.sounds
        if len(self._plans) > _MOST_PLANS:
            del self._plans[min(self._plans)]

    def play(
        self, pulse: Pulse, called: Forecast | None, forecast: Forecast | None, heard: Heard | None
    ) -> None:
        if not self._players:
            return
        if pulse.late:
            self.silence(pulse.time)
            return
        plan = self._plans.pop(pulse.beat, ())
        self._moment = Moment(pulse, called, forecast, heard, plan, self._notes)
        self._memories = self._next_memories
        self.scheduler.play(pulse, self._ask(self._moment))

    def revise(self, forecast: Forecast | None, heard: Heard | None, time: float) -> None:
        moment = self._moment
        if moment and (forecast is not moment.forecast or heard is not moment.heard):
            self._moment = replace(moment, forecast=forecast, heard=heard)
            self.scheduler.revise(moment.pulse, self._ask(self._moment), time)

    def _ask(self, moment: Moment) -> list[BeatNote]:
        phrases = [
            player.play(moment, memory) for player, memory in zip(self._players, self._memories)
        ]
        self._next_memories = [phrase.memory for phrase in phrases]
        return [note for phrase in phrases for note in phrase.notes]

    def silence(self, time: float) -> None:
        """Until the next beat."""
        self._moment = None
        self.scheduler.silence(time)

    def reset(self, time: float) -> None:
        self.silence(time)
        self._plans = {}
