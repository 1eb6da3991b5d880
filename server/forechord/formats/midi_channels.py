"""Channel 10 is for drums, except from an MPE keyboard, which gives each note its own channel."""

from collections import deque
from typing import Any

DRUMS = 9  # channels count from 0 here, as in mido
_LOWER_MANAGER, _UPPER_MANAGER = 0, 15  # the channels that head MPE's two zones
_PARAMETER_HIGH, _PARAMETER_LOW, _DATA_ENTRY, _TIMBRE = 101, 100, 6, 74  # controllers
_OTHER_PARAMETERS = (98, 99)  # after these, data entry sets a maker's own parameter
_ZONE_SIZE = {_PARAMETER_HIGH: 0, _PARAMETER_LOW: 6}  # the parameter that declares a zone
_TURN = 4  # notes before a channel comes round again: fifteen channels, less ten held and a spare
_CONVINCING = 6  # notes on ever new channels; a band file soon has a chord, or two drums together
_REMEMBERED = 12  # notes, so that a switch to MPE is followed within a bar or so


class DrumChannel:
    """Watches one sender. Many keyboards declare MPE only when switched on, if at all."""

    def __init__(self) -> None:
        self._parameters: dict[int, dict[int, int]] = {_LOWER_MANAGER: {}, _UPPER_MANAGER: {}}
        self._zone_sizes = {_LOWER_MANAGER: 0, _UPPER_MANAGER: 0}
        self._recent: deque[int] = deque(maxlen=_REMEMBERED)  # the channels of the latest notes
        self._expression: set[str] = set()  # that has just come on channel 10, with nothing between

    def is_drum(self, message: Any) -> bool:
        """Whether this message strikes a drum. It must be given every message, in order."""
        if not hasattr(message, "channel"):
            return False
        drum = False
        if message.type == "note_on" and message.velocity:
            self._recent.append(message.channel)
            drum = message.channel == DRUMS and not self._is_mpe()
        elif message.type == "control_change" and message.channel in self._parameters:
            self._set_parameter(message)
        expressive = message.type in ("pitchwheel", "aftertouch") or message.is_cc(_TIMBRE)
        if expressive and message.channel == DRUMS:
            self._expression.add(message.type)
        else:
            self._expression.clear()
        return drum

    def _set_parameter(self, message: Any) -> None:
        chosen = self._parameters[message.channel]
        if message.control in _ZONE_SIZE:
            chosen[message.control] = message.value
        elif message.control in _OTHER_PARAMETERS:
            chosen.clear()
        elif message.control == _DATA_ENTRY and chosen == _ZONE_SIZE:
            self._zone_sizes[message.channel] = message.value

    def _is_mpe(self) -> bool:
        if any(self._zone_sizes.values()):
            return any(abs(DRUMS - manager) <= size for manager, size in self._zone_sizes.items())
        # Pads send pressure too, but only MPE also resets the bend before each note.
        prepared = "pitchwheel" in self._expression and len(self._expression) > 1
        return prepared or self._takes_turns()

    def _takes_turns(self) -> bool:
        recent = list(self._recent)
        if any(channel in recent[at + 1 : at + _TURN] for at, channel in enumerate(recent)):
            return False
        from_next_door = len(recent) > 1 and abs(recent[-2] - DRUMS) == 1
        return from_next_door or len(recent) >= _CONVINCING
