"""ABC tunes, read by music21."""

import re
import warnings
from pathlib import Path
from typing import Any

from forechord.errors import ForechordError
from forechord.formats.files import MEGABYTE, read_text
from forechord.theory.bars import beats_in_bar
from forechord.theory.score import Note, Score, top_line

LARGEST_ABC = MEGABYTE // 16


def read_abc(path: Path) -> Score:
    text = "\n".join(map(str.strip, read_text(path).splitlines()))
    if not re.search("^K:", text, re.MULTILINE):
        raise ForechordError(f"{path} has no K: line, which every ABC tune needs")
    tunes = len(re.findall(r"^X\s*:", text, re.MULTILINE))
    if tunes > 1 or len(text) > LARGEST_ABC:
        raise ForechordError(f"{path} has {tunes} tunes or is over 64 KB; give one tune a file")
    try:
        import music21
    except ImportError as error:
        raise ForechordError("reading ABC needs music21; run: pip install music21") from error
    # The standard's defaults, which music21 does not supply.
    metre = re.search(r"^M:\s*(\d+)/(\d+)", text, re.MULTILINE)
    short = metre and int(metre[1]) < 0.75 * int(metre[2])
    defaults = {"M": "4/4", "L": "1/16" if short else "1/8"}
    missing = "".join(
        f"{k}:{v}\n" for k, v in defaults.items() if not re.search(f"^{k}:", text, re.MULTILINE)
    )
    text = re.sub(
        r"^(?=K:)",
        missing,
        text,
        count=1,
        flags=re.MULTILINE,
    )
    try:
        with warnings.catch_warnings(action="ignore"):
            # Version 2.1 makes an accidental last to the end of its bar. Without a few plain
            # bar lines, music21 makes no measures, and so loses the pickup and the repeats.
            parsed: Any = music21.converter.parseData(
                f"%abc-2.1\n{text}\nz | z | z |\n", format="abc"
            )
            return _score(parsed.parts[0].expandRepeats(), parsed.metadata.title or path.stem)
    except Exception as error:  # music21 raises many kinds
        raise ForechordError(f"{path} is not readable ABC: {error}") from error


def _score(part: Any, title: str) -> Score:
    signature = part.recurse().getElementsByClass("TimeSignature")[0]
    top, bottom = signature.numerator, signature.denominator
    metre = 4 if (top, bottom) == (2, 2) else beats_in_bar(top, bottom)
    beat = 4 * top / bottom / metre
    measures = part.getElementsByClass("Measure")
    pickup = -float(measures[0].duration.quarterLength) / beat % metre if measures else 0
    notes = [
        Note(start, start + float(note.quarterLength) / beat, max(p.midi for p in note.pitches))
        for note in part.stripTies().flatten().notes
        for start in [pickup + float(note.offset) / beat]
        if note.quarterLength and "Harmony" not in note.classes
    ]
    bars = int(-(-max(note.end - 1e-6 for note in notes) // metre))
    return Score(title, [metre] * bars, top_line(notes), beat_length=beat)
