"""Asks the players for each beat's notes, and hands them to the scheduler."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from math import inf
from typing import Any

from forechord.engine.band.mixer import Mixer
from forechord.engine.band.styles import STYLES
from forechord.engine.events import Forecast, Heard, Mix, NoteOut, PartSetup, Plan, SetManner
from forechord.engine.grid import Pulse
from forechord.engine.loop_guard import LoopGuard
from forechord.engine.notes import NoteLog, Part
from forechord.engine.players.manner import manners_after
from forechord.engine.players.player import BeatNote, Harmony, Moment, Phrase
from forechord.engine.players.roster import PLAYER_TYPES
from forechord.engine.scheduler import Scheduler, TimedNote
from forechord.engine.settings import NO_BAND, Settings
from forechord.errors import ForechordError, quoted

_MOST_PLANS = 64  # beats; an agent plans eight ahead


class Ensemble:
    def __init__(
        self,
        settings: Settings,
        notes: NoteLog,
        guard: LoopGuard,
        emit: Callable[[NoteOut | PartSetup], None],
    ) -> None:
        self._notes, self._guard, self._emit = notes, guard, emit
        self._players = [PLAYER_TYPES[name]() for name in settings.players]
        self.has_band = "band" in settings.players
        self.style, self._seed = settings.band or NO_BAND, settings.seed
        # Each player's memory as the beat began, and as it will be for the next.
        self._memories = self._next_memories = [player.blank for player in self._players]
        self._plans: dict[int, dict[int, Plan]] = {}  # by beat and agent
        self.manners = settings.first_manners
        self.listens = self.has_band or bool(self.manners)  # somebody must be told the harmony
        self._moment: Moment | None = None  # None while the players are silenced
        self.mixer = Mixer(settings.midi_channel, self.has_band)
        for row in settings.mix:
            self.mixer.set(Mix(*row))
        self.setups: list[PartSetup] = []  # as they were last sent
        self.scheduler = Scheduler(self._channel, self._velocity, self._send)
        self.carries_on = False  # some player wants the beats to go on
        self.asks_at = inf  # when a player wants to be asked again
        self._playing: list[BeatNote] = []  # this beat's notes, as last asked for
        # These go up whenever `foresee` might give other notes: for this beat, and for the next.
        self.changes = self.prospects = 0

    @property
    def due(self) -> float:
        return min(self.scheduler.due, self.asks_at)

    def _channel(self, note: BeatNote) -> int:
        is_agents = note.part is Part.PARTNER
        return self.manners[note.voice].channel if is_agents else self.mixer.channel(note.part)

    def _velocity(self, part: Part, velocity: int) -> int:
        return self._guard.velocity_for(self.mixer.velocity(part, velocity))

    def _send(self, note: NoteOut) -> None:
        self._emit(note)
        self._guard.sent(note)

    def set_up(self) -> None:
        """Tell the synth of each part's channel and program, where they are new."""
        old, agents = self.setups, enumerate(self.manners)
        self.setups = [PartSetup(Part.PARTNER, x.channel, None, voice) for voice, x in agents]
        if self.has_band and self.style in STYLES:
            self.setups += self.mixer.setups(STYLES[self.style])
        for setup in self.setups:
            if setup not in old:
                self._emit(setup)

    def set_manner(self, event: SetManner, time: float) -> None:
        self.manners = manners_after(self.manners, event)
        self.changes += 1
        if self._moment:
            self._moment = replace(self._moment, manners=self.manners)
        if event.setting == "channel" or event.value == "off":
            self.scheduler.silence(time, Part.PARTNER)
        self.set_up()

    def mix(self, mix: Mix, time: float) -> None:
        self._need_band()
        self.mixer.set(mix)
        self.changes += 1
        if mix.setting == "channel" or not self.mixer.is_heard(Part(mix.part)):
            self.scheduler.silence(time, Part(mix.part))
        self.set_up()

    def set_style(self, name: str) -> None:
        """From the next beat."""
        self._need_band()
        if name not in (*STYLES, NO_BAND):
            raise ForechordError(f"the styles are {', '.join(STYLES)} and off, not {quoted(name)}")
        self.style = name
        self.changes += 1
        self.set_up()

    def _need_band(self) -> None:
        if not self.has_band:
            raise ForechordError("there is no band; start the daemon with --band STYLE")

    def plan(self, plan: Plan) -> None:
        self._plans.setdefault(plan.beat, {})[plan.agent] = plan
        self.prospects += 1
        if len(self._plans) > _MOST_PLANS:
            del self._plans[min(self._plans)]

    def play(
        self,
        pulse: Pulse,
        called: Forecast | None,
        forecast: Forecast | None,
        heard: Heard | None,
        harmony: Harmony | None = None,
    ) -> None:
        if not self._players:
            return
        if pulse.late:
            self.silence(pulse.time)
            return
        moment = self._moment_of(pulse, called, harmony)
        self._moment = replace(moment, forecast=forecast, heard=heard)
        self._plans.pop(pulse.beat, None)
        self._memories = self._next_memories
        self.changes += 1
        self.scheduler.play(pulse, self._ask(self._moment, [None] * len(self._players)))

    def _moment_of(self, pulse: Pulse, called: Forecast | None, harmony: Harmony | None) -> Moment:
        """A beat that has not been heard yet."""
        return Moment(
            pulse,
            called,
            called,
            None,
            self._plans.get(pulse.beat, {}),
            self._notes,
            harmony=harmony,
            time=pulse.time,
            style=self.style,
            seed=self._seed,
            manners=self.manners,
        )

    def foresee(
        self,
        pulse: Pulse | None,
        called: Forecast | None,
        heard: Heard | None,
        harmony: Harmony | None,
    ) -> list[TimedNote]:
        """What is sounding, and will be to the end of the next beat unless something happens."""
        notes: list[BeatNote] = []
        if pulse:
            moment = replace(self._moment_of(pulse, called, harmony), heard=heard)
            unasked = [None] * len(self._players)
            notes = self._audible(self._phrases(moment, self._next_memories, unasked))
        return self.scheduler.foresee(pulse, notes)

    def revise(
        self, forecast: Forecast | None, heard: Heard | None, harmony: Harmony | None, time: float
    ) -> None:
        moment = self._moment
        if moment and (harmony or forecast is not moment.forecast or heard is not moment.heard):
            moment = replace(moment, forecast=forecast, heard=heard, harmony=harmony, time=time)
            self._moment = moment
            self.scheduler.revise(moment.pulse, self._ask(moment, self._next_memories), time)

    def _ask(self, moment: Moment, earlier: list[Any]) -> list[BeatNote]:
        phrases = self._phrases(moment, self._memories, earlier)
        self._next_memories = [phrase.memory for phrase in phrases]
        self.carries_on = any(phrase.carries_on for phrase in phrases)
        pulse = moment.pulse
        again = (pulse.time + x.ask_again * pulse.period for x in phrases if x.ask_again)
        self.asks_at = min((time for time in again if time > moment.time), default=inf)
        earlier_notes, self._playing = self._playing, self._audible(phrases)
        self.changes += self._playing != earlier_notes
        self.prospects += 1
        return self._playing

    def _phrases(
        self, moment: Moment, memories: list[Any], earlier: list[Any]
    ) -> list[Phrase[Any]]:
        phrases = []
        for player, memory, so_far in zip(self._players, memories, earlier):
            phrases.append(player.play(moment, memory, so_far))
            if phrases[-1].solos:
                moment = replace(moment, has_soloist=True)
        return phrases

    def _audible(self, phrases: Iterable[Phrase[Any]]) -> list[BeatNote]:
        notes = (note for phrase in phrases for note in phrase.notes)
        return [note for note in notes if self.mixer.is_heard(note.part)]

    def silence(self, time: float) -> None:
        """Until the next beat."""
        self._moment, self.asks_at = None, inf
        self.changes += 1
        self.scheduler.silence(time)

    def reset(self, time: float) -> None:
        self.silence(time)
        self._plans = {}
        if self.listens:
            self._memories = self._next_memories = [player.blank for player in self._players]
