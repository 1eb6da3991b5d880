"""What the recall network is told about each beat. Training uses the same description."""

from typing import NamedTuple

from forechord.theory.alphabet import N

LONGEST_LAG = 512
LONGEST_COUNT = 600  # past the longest lag, the distance from the top tells nothing
LONGEST_AGE = 32
METRES = range(2, 8)


class Frame(NamedTuple):
    label: int = N
    root: int = 0  # the latest there was, so that no-chord keeps the point of view
    quality: int = -1
    move: int = -1  # the quality, and the interval by which the chord was reached
    age: int = 0  # beats since the chord changed
    beats: int = 0  # heard so far, this one included
    position: int = 1
    metre: int = 4
    opening: int = N


def next_frame(last: Frame, label: int, position: int, metre: int) -> Frame:
    _, root, quality, move, age, beats, _, _, opening = last
    if label == last.label and beats:
        age = min(age + 1, LONGEST_AGE)
    else:
        quality, new_root = (-1, root) if label == N else divmod(label - 1, 12)
        move = 13 * quality + ((new_root - root) % 12 if opening else 12)
        root, age = new_root, 0
    metre = min(max(metre, METRES[0]), METRES[-1])
    position = (position - 1) % metre + 1
    beats = min(beats + 1, LONGEST_COUNT)
    return Frame(label, root, quality, move, age, beats, position, metre, opening or label)
