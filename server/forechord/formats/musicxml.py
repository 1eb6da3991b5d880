"""Reads MusicXML and MXL lead sheets."""

import io
import re
import zipfile
import zlib
from dataclasses import dataclass, field
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from forechord.errors import ForechordError
from forechord.formats.files import LARGEST_FILE, MEGABYTE, read_bytes
from forechord.formats.musicxml_harmony import read_harmony, read_step
from forechord.theory.bars import beats_in_bar
from forechord.theory.chord import Chord
from forechord.theory.repeats import Marks, playing_order
from forechord.theory.score import LONGEST_SCORE, Note, Score, top_line

_MOST_ELEMENTS = 600_000


@dataclass
class _Measure:
    """Times are in beats from the start of the measure."""

    metre: int
    beat_length: float
    length: float = 0
    marks: Marks = field(default_factory=Marks)
    notes: list[tuple[Note, bool]] = field(default_factory=list)  # and whether tied from before
    chords: list[tuple[float, Chord]] = field(default_factory=list)


def read_musicxml(path: Path) -> Score:
    content = read_bytes(path)
    try:
        root = _parsed(_unzipped(content) if content.startswith(b"PK") else content)
        if root.tag != "score-partwise":
            raise ForechordError("it is not a part-wise score; export it as MusicXML again")
        return _score(root, path.stem)
    except ForechordError as error:
        raise ForechordError(f"{path}: {error}") from error
    except (
        ElementTree.ParseError,
        zipfile.BadZipFile,
        zlib.error,
        ArithmeticError,
        EOFError,
        LookupError,
        RuntimeError,
        ValueError,
    ) as error:
        raise ForechordError(f"{path} is not readable MusicXML: {error}") from error


def _parsed(content: bytes) -> Element:
    if b"<!ENTITY" in content.replace(b"\0", b"") or content.count(b"<") > _MOST_ELEMENTS:
        raise ForechordError(f"it declares entities, or has over {_MOST_ELEMENTS:,} tags")
    return ElementTree.fromstring(content)


def _unzipped(content: bytes) -> bytes:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        # The container's index is often malformed, and the score is the largest file anyway.
        scores = [item for item in archive.infolist() if item.filename.lower().endswith("xml")]
        score = max(scores, key=lambda item: (not item.filename.startswith("META"), item.file_size))
        if score.file_size > LARGEST_FILE:
            raise ForechordError(f"it unpacks to over the limit of {LARGEST_FILE // MEGABYTE} MB")
        with archive.open(score) as file:
            return file.read(LARGEST_FILE)


def _score(root: Element, fallback_title: str) -> Score:
    parts = [_measures(part) for part in root.findall("part")]
    lead = next((p for p in parts if any(m.notes for m in p)), parts[0] if parts else [])
    harmony = next((p for p in (lead, *parts) if any(m.chords for m in p)), lead)
    if not lead:
        raise ForechordError("it has no measures")
    for measure, other in zip(lead, harmony):
        measure.chords = other.chords
    order = playing_order([measure.marks for measure in parts[0][: len(lead)]])
    metres, notes, chords = _laid_out([lead[index] for index in order])
    title = root.findtext("work/work-title") or root.findtext("movement-title") or ""
    names = root.findtext("identification/creator[@type='composer']") or ""
    artists = tuple(filter(None, map(str.strip, re.split(r",|&|/|\band\b", names))))
    sound = root.find(".//sound[@tempo]")
    tempo = float(sound.attrib["tempo"]) if sound is not None else 120.0
    beat = lead[0].beat_length
    tempo = tempo / beat if 10 <= tempo <= 999 else 120.0
    return Score(
        title.strip() or fallback_title, metres, top_line(notes), chords, artists, tempo, beat
    )


def _laid_out(measures: list[_Measure]) -> tuple[list[int], list[Note], list[tuple[float, Chord]]]:
    metres: list[int] = []
    notes: list[Note] = []
    chords: list[tuple[float, Chord]] = []
    sounding: dict[int, int] = {}
    end, room = 0, 0.0  # of the last bar, and what it left unfilled
    for measure in measures:
        short = 0 < measure.length < measure.metre - 0.01
        if short and abs(measure.length - room) < 0.01:  # a bar that a repeat sign splits in two
            start, room = end - room, 0
        else:
            pickup = short and not metres
            start = end + (measure.metre - measure.length if pickup else 0)
            room = measure.metre - measure.length if short and not pickup else 0
            metres.append(measure.metre)
            end += measure.metre
        for (begins, ends, pitch), tied in measure.notes:
            note = Note(start + begins, min(start + ends, end), pitch)
            if tied and pitch in sounding and abs(notes[sounding[pitch]].end - note.start) < 0.01:
                notes[sounding[pitch]] = notes[sounding[pitch]]._replace(end=note.end)
            elif note.end > note.start:
                sounding[pitch] = len(notes)
                notes.append(note)
        chords += [(min(max(start + at, 0), end), chord) for at, chord in measure.chords]
        if max(end, len(notes) / 4, len(chords)) > LONGEST_SCORE:
            raise ForechordError(f"it is longer than the limit of {LONGEST_SCORE:,} beats")
    return metres, notes, sorted(chords, key=lambda item: item[0])


def _measures(part: Element) -> list[_Measure]:
    measures: list[_Measure] = []
    divisions, metre, beat_length, voice = 1.0, 4, 1.0, None
    for element in part.findall("measure"):
        measure, cursor, onset = _Measure(metre, beat_length), 0.0, 0.0
        for child in element:
            if child.tag == "attributes":
                divisions = _number(child, "divisions") or divisions
                if top := sum(map(int, child.findtext("time/beats", "0").split("+"))):
                    bottom = int(child.findtext("time/beat-type", "4"))
                    if not (0 < top <= 32 and 0 < bottom <= 64):
                        raise ForechordError(f"cannot use the metre {top}/{bottom}")
                    # Cut time is counted in four, as its chords are.
                    top, bottom = (4, 4) if (top, bottom) == (2, 2) else (top, bottom)
                    measure.metre = metre = beats_in_bar(top, bottom)
                    measure.beat_length = beat_length = 4 * top / bottom / metre
                continue
            beats = _number(child, "duration") / divisions / beat_length
            if child.tag == "note":
                if child.find("chord") is None:
                    onset, cursor = cursor, cursor + beats
                pitch = child.find("pitch")
                if pitch is not None and beats > 0 and _is_played(child):
                    voice = voice or child.findtext("voice")
                    if child.findtext("voice", voice) == voice:
                        number = 12 * int(_number(pitch, "octave") + 1) + read_step(pitch, "")
                        tied = child.find("tie[@type='stop']") is not None
                        measure.notes.append(
                            (Note(onset, onset + beats, min(max(number, 0), 127)), tied)
                        )
            elif child.tag in ("backup", "forward"):
                cursor = max(cursor + (beats if child.tag == "forward" else -beats), 0)
            elif child.tag == "harmony":
                if chord := read_harmony(child):
                    measure.chords.append(
                        (cursor + _number(child, "offset") / divisions / beat_length, chord)
                    )
            else:
                _read_marks(child, measure.marks)
            measure.length = max(measure.length, cursor)
        _spread_stacked_chords(measure)
        measures.append(measure)
    return measures


def _number(parent: Element, name: str) -> float:
    value = float(parent.findtext(name) or 0)
    if not abs(value) < 1e9:
        raise ValueError(f"<{name}> is {value}")
    return value


def _is_played(note: Element) -> bool:
    return note.find("cue") is None and note.findtext("notehead") != "slash"


def _spread_stacked_chords(measure: _Measure) -> None:
    """Chords given one after another over a single long note share the time until the next."""
    times = [at for at, _ in measure.chords]
    if len(set(times)) == len(times) or len(times) > 64:
        return
    for index, (at, chord) in enumerate(measure.chords):
        until = min((time for time in times if time > at), default=max(measure.metre, at))
        share = times[:index].count(at) / times.count(at)
        measure.chords[index] = (at + share * (until - at), chord)


def _read_marks(element: Element, marks: Marks) -> None:
    sounds = {name for sound in element.iter("sound") for name in sound.attrib}
    if element.tag == "barline":
        if (repeat := element.find("repeat")) is not None:
            forward = repeat.get("direction") == "forward"
            marks.opens, marks.closes = marks.opens or forward, marks.closes or not forward
            marks.times = int(repeat.get("times") or marks.times)
        if (ending := element.find("ending[@type='start']")) is not None:
            marks.endings = tuple(map(int, re.findall(r"\d{1,3}", ending.get("number", ""))))
    for words in element.iter("words"):
        marks.read((words.text or "")[:80])
    marks.segno |= "segno" in sounds or element.find(".//segno") is not None
    marks.to_coda |= "tocoda" in sounds
    marks.coda |= "coda" in sounds or (element.find(".//coda") is not None and not marks.to_coda)
    marks.fine |= "fine" in sounds
    marks.jump = "capo" if "dacapo" in sounds else "segno" if "dalsegno" in sounds else marks.jump
