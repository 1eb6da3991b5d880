"""Picks the tunes out of a set list, as a band would write one."""

import re
from collections.abc import Callable, Iterator, Sequence

from forechord.engine.book.titles import Titles
from forechord.errors import ForechordError, quoted

_LONGEST_LINE = 300  # far more than a title and its remarks
_NUMBER = re.compile(r"^(?:\(?\d+(?:\.\d+|[a-z])?\s*(?:[.):\-–—]+|\s)|[-*•–]\s)\s*")
_BRACKETS = re.compile(r"[(\[][^()\[\]]*[)\]]\s*$")
_COLUMN = re.compile(r"[\t;,|]|:\s|\s[-–—/]\s|\s\s")
_KEY = re.compile(r"\s(?:in\s)?[A-G][b#♭♯]?\s?(?:m|-|min|minor|maj|major)?$")
# These may be part of a title, but alone on a line they never stand for one.
_HEADING = re.compile(
    r"[\W\d]*(?:(?:\w+ )?(?:set|half)(?: ?list)?(?: \w+)?|encores?|break|interval|intermission)?"
    r"[\W\d]*",
    re.IGNORECASE,
)


def tunes_listed(lines: Sequence[str], titles: Titles, warn: Callable[[str], None]) -> list[int]:
    """The tune that each line names. One that is skipped, or only part of a title, is reported."""
    tunes = []
    for line in lines:
        try:
            tunes.append(_tune(line[:_LONGEST_LINE], titles, warn))
        except ForechordError as error:
            warn(f"skipped {quoted(line)} in the set list: {error}")
    if not tunes:
        warn("the set list names no tune of the book, so /next goes through the whole book")
    return tunes


def _tune(line: str, titles: Titles, warn: Callable[[str], None]) -> int:
    for reading in _readings(line):
        if (tune := titles.exactly(reading)) is not None:
            return tune
    part = _COLUMN.split(_BRACKETS.sub("", _NUMBER.sub("", line)))[0].strip()
    if _HEADING.fullmatch(part):
        raise ForechordError("it is not a title")
    tune = titles.find(part)
    warn(f"took {quoted(line)} in the set list for {titles.written[tune]!r}")
    return tune


def _readings(line: str) -> Iterator[str]:
    """The most literal first: a title may itself have a number, brackets, a comma or a key."""
    for text in (line, _NUMBER.sub("", line)):
        remarks = [mark.start() for mark in re.finditer(rf"[(\[]|{_COLUMN.pattern}", text)]
        for end in [len(text), *reversed(remarks)]:
            yield text[:end]
            yield _KEY.sub("", text[:end].rstrip())
    yield from _COLUMN.split(line)
