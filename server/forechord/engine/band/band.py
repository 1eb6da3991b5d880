"""The band as one player: it makes a call on each beat, and its three parts play that."""

from dataclasses import dataclass, field, replace

from forechord.engine.band.attention import Attention
from forechord.engine.band.bass import Bass
from forechord.engine.band.call import PATIENCE, Call, final_call, make_call
from forechord.engine.band.comping import Comping
from forechord.engine.band.drums import click, crash, drums
from forechord.engine.band.feel import Feel
from forechord.engine.band.styles import STYLES, Style
from forechord.engine.players.player import BeatNote, Harmony, Moment, Phrase
from forechord.theory.alphabet import N
from forechord.theory.families import FAMILY

_COMPOUND = (0.75, 1.5)  # beat lengths that divide in three


@dataclass(frozen=True, slots=True)
class BandMemory:
    attention: Attention = field(default_factory=Attention)
    call: Call = field(default_factory=Call)
    bass: Bass = field(default_factory=Bass)
    comping: Comping = field(default_factory=Comping)
    drums: tuple[BeatNote, ...] = ()
    ended: int = 0  # beats since the last chord of the tune was struck, that one included


class Band:
    blank = BandMemory()

    def play(
        self, moment: Moment, memory: BandMemory, earlier: BandMemory | None = None
    ) -> Phrase[BandMemory]:
        pulse, harmony, style = moment.pulse, moment.harmony, STYLES.get(moment.style)
        if pulse.counting_in:
            return Phrase((click(pulse),), self.blank)
        if not (style and harmony):
            return Phrase((), self.blank)
        memory = self.blank if pulse.from_top else memory
        if earlier:
            attention = earlier.attention
        else:
            attention = memory.attention.after(moment, harmony, memory.call.label)
        compound = pulse.beat_length in _COMPOUND
        feel = Feel.of(pulse, style, compound, moment.seed, attention.loudness)
        before = replace(memory, attention=attention)
        if _is_over(moment, harmony, before):
            after = _ending(harmony, feel, style, before)
        else:
            after = _playing(moment, harmony, feel, style, before, earlier)
        waits = harmony.stated is not None and after.call.comping != harmony.stated
        notes = (*after.bass.notes, *after.drums, *after.comping.notes)
        in_a_tune = harmony.cued or attention.silent is not None
        carries_on = in_a_tune and after.ended < pulse.metre
        return Phrase(notes, after, PATIENCE if waits else None, carries_on)


def _is_over(moment: Moment, harmony: Harmony, memory: BandMemory) -> bool:
    if harmony.last_chord is not None:
        return True
    pulse, attention = moment.pulse, memory.attention
    if memory.ended:
        return not harmony.leads and attention.silent != 0
    return pulse.position == 1 and not pulse.held and attention.has_ended(harmony, pulse.metre)


def _ending(harmony: Harmony, feel: Feel, style: Style, memory: BandMemory) -> BandMemory:
    """One chord, for a bar."""
    if memory.ended >= feel.pulse.metre or harmony.last_chord == N:
        return BandMemory(memory.attention, ended=max(memory.ended, feel.pulse.metre))
    label = harmony.last_chord or harmony.home or memory.attention.last_chord
    call = memory.call if memory.ended else final_call(label)
    bass, comping = memory.bass, memory.comping
    if not memory.ended:  # the chord is struck afresh, unless it was pushed
        bass = replace(bass, notes=())
        comping = comping if comping.pushed else replace(comping, notes=())
    hit = () if memory.ended else crash(feel, style)
    bass, comping = bass.hold(call, feel), comping.hold(call, feel, style)
    return BandMemory(memory.attention, call, bass, comping, hit, memory.ended + 1)


def _playing(
    moment: Moment,
    harmony: Harmony,
    feel: Feel,
    style: Style,
    before: BandMemory,
    earlier: BandMemory | None,
) -> BandMemory:
    attention = before.attention
    if feel.pulse.held and moment.heard:
        call = final_call(moment.heard.label)
        return BandMemory(
            attention, call, before.bass.hold(call, feel), before.comping.hold(call, feel, style)
        )
    call = make_call(moment, harmony, earlier.call if earlier else None)
    if earlier and call == earlier.call:
        return earlier
    bass = before.bass.play(call, feel, style)
    if earlier and _may_go_on(earlier, bass, call):
        bass = replace(earlier.bass, label=call.label)
    comping = before.comping.play(call, feel, style, attention.busy)
    if earlier and call.comping == earlier.call.comping and not call.hushed:
        comping = earlier.comping
    kit = earlier.drums if earlier else drums(feel, style, harmony.to_top)
    return BandMemory(attention, call, bass, comping, kit)


def _may_go_on(earlier: BandMemory, bass: Bass, call: Call) -> bool:
    """Whether the note that the bass has begun still does for the chord as it is now known."""
    if not (earlier.bass.notes and bass.notes):
        return False
    pitch = earlier.bass.notes[0].pitch
    if call.label == earlier.call.label:
        return True
    if FAMILY[call.label] == FAMILY[earlier.call.label] and call.suits(pitch):
        return True
    return len(earlier.bass.notes) == 1 and pitch % 12 == bass.notes[0].pitch % 12
