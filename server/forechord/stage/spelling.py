"""Spells the daemon's picture for a viewer's instrument."""

from typing import Any

from forechord.theory.alphabet import TRANSPOSED
from forechord.theory.spelling import key_name, label_names, moved_key


def spelt(picture: dict[str, Any], transposition: int) -> dict[str, Any]:
    key = None if picture["key"] is None else moved_key(picture["key"], transposition)
    names = label_names("jazz", key)

    def name(label: int) -> str:
        return names[TRANSPOSED[transposition, label]]

    heard, ahead = picture["heard"], picture["ahead"]
    return picture | {
        "key": None if key is None else key_name(key),
        "heard": heard and heard | {"chord": name(heard["label"])},
        "ahead": ahead and [(name(label), confidence) for label, confidence in ahead],
    }
