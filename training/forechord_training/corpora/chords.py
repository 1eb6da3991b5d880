"""The four corpora of chord charts."""

import csv
import json
import re
from collections.abc import Callable, Iterator
from itertools import groupby
from pathlib import Path

import numpy as np

from forechord.errors import ForechordError
from forechord.theory.alphabet import N, parse_label
from forechord.theory.bars import beats_in_bar, share_bar
from forechord.theory.chord import pitch_class
from forechord_training.corpora.tune import Tune


def corpus_files(data: Path, corpus: str, pattern: str) -> list[Path]:
    files = sorted((data / corpus).rglob(pattern))
    if not files:
        raise ForechordError(f"no {corpus} corpus in {data}; run: forechord data {corpus}")
    return files


def _text(path: Path) -> str:
    return path.read_text(encoding="utf-8", errors="replace")


def realbook(data: Path) -> Iterator[Tune]:
    for path in corpus_files(data, "realbook", "*.xlab"):
        rows = [line.split() for line in _text(path).splitlines() if line.strip()]
        labels = np.repeat([parse_label(row[4]) for row in rows], [int(row[2]) for row in rows])
        positions = (np.arange(len(labels)) + int(rows[0][0].split(":")[1]) - 1) % 4 + 1
        key = pitch_class(rows[0][6].removesuffix("m")) + 12 * rows[0][6].endswith("m")
        title = re.sub(r"(\.\w{3})?\.xlab$", "", path.name)
        yield Tune(title, "realbook", labels, positions, np.full(len(labels), 4), (key,))


def bunks(data: Path) -> Iterator[Tune]:
    for path in corpus_files(data, "bunks-jazz", "Songs*/*.txt"):
        text = _text(path)
        header = dict(re.findall(r"^(\w+) *= *(.*?)\s*$", text, re.MULTILINE))
        metre = beats_in_bar(*map(int, header.get("TimeSig", "4 4").split()))
        body = "".join(line for line in text.splitlines() if "|" in line)
        bars = [list(map(parse_label, bar.split())) for bar in body.split("|") if bar.strip()]
        keys: tuple[int, ...] = ()
        if re.fullmatch("[A-G][#b]?", signature := header.get("DBKeySig", "")):
            keys = (pitch_class(signature), 12 + (pitch_class(signature) + 9) % 12)
        title = header.get("Title", path.stem)
        yield Tune.from_bars(title, "bunks-jazz", (share_bar(bar, metre) for bar in bars), keys)


def mcgill(data: Path) -> Iterator[Tune]:
    seen = set()
    for path in corpus_files(data, "mcgill-billboard", "[0-9]*.txt"):
        text = _text(path).replace(":b3)", ":(b3)")  # a lost bracket, in one song
        header = dict(re.findall(r"^# *(\w+): *(.*?)\s*$", text, re.MULTILINE)[::-1])
        if (song := (header["title"], header["artist"])) not in seen:
            seen.add(song)
            tonics = {pitch_class(name) for name in re.findall(r"# tonic: *([A-G][#b]?)", text)}
            keys = tuple(tonic + mode for tonic in sorted(tonics) for mode in (0, 12))
            yield Tune.from_bars(header["title"], "mcgill-billboard", _mcgill_bars(text), keys)


def _mcgill_bars(text: str) -> Iterator[list[int]]:
    metre, last = 4, N
    for line in text.splitlines():
        if signature := re.match(r"# *metre: *(\d+)/(\d+)", line):
            metre = beats_in_bar(int(signature[1]), int(signature[2]))
        elif phrase := re.search(r"\|(.*)\|(?: *x(\d+))?", line):
            bars = []
            for bar in phrase[1].split("|"):
                beats, shares = metre, []
                for token in bar.split():
                    if own := re.fullmatch(r"\((\d+)/(\d+)\)", token):
                        beats = beats_in_bar(int(own[1]), int(own[2]))
                    else:
                        # A dot holds the chord; the others mark a pause, or no clear harmony.
                        if token != ".":
                            last = N if token in ("*", "&pause") else parse_label(token)
                        shares.append(last)
                if shares:
                    bars.append(share_bar(shares, beats))
            yield from bars * int(phrase[2] or 1)


def weimar_rows(path: Path) -> list[dict[str, str]]:
    return list(csv.DictReader(_text(path).splitlines()))


def weimar_title(path: Path) -> str:
    title = re.sub(r"-\d$", "", path.name.split("_")[1])
    return re.sub(r"(?<=[a-z])(?=[A-Z])", " ", title)


def weimar(data: Path) -> Iterator[Tune]:
    for path in corpus_files(data, "weimar-jazz", "*_beattrack.csv"):
        bars = [
            [parse_label(row["chord"] or "N") for row in rows]
            for _, rows in groupby(weimar_rows(path), lambda row: row["bar"])
        ]
        sounding = [index for index, bar in enumerate(bars) if any(bar)]
        if sounding:
            played = bars[sounding[0] : sounding[-1] + 1]
            yield Tune.from_bars(weimar_title(path), "weimar-jazz", played)


def tune_lines(path: Path) -> list[Tune]:
    """Tunes as lines of JSON, each with a title, metre, positions and chords."""
    try:
        rows = [json.loads(line) for line in _text(path).splitlines() if line.strip()]
        return [
            Tune(
                row["title"],
                "holdout",
                np.array([parse_label(symbol) for symbol in row["chords"]]),
                np.array(row["positions"]),
                np.full(len(row["chords"]), row["metre"]),
            )
            for row in rows
        ]
    except (json.JSONDecodeError, KeyError, TypeError) as error:
        raise ForechordError(
            f"{path}: each line must be JSON with title, metre, positions and chords ({error})"
        ) from error


READERS: dict[str, Callable[[Path], Iterator[Tune]]] = {
    "realbook": realbook,
    "bunks-jazz": bunks,
    "mcgill-billboard": mcgill,
    "weimar-jazz": weimar,
}
