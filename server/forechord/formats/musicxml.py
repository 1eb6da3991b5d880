"""Reads MusicXML and MXL lead sheets."""

import re
import zipfile
import zlib
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from forechord.errors import ForechordError
from forechord.formats.archives import open_zip
from forechord.formats.files import LARGEST_FILE, MEGABYTE, read_bytes
from forechord.formats.measures import Measure, lay_out
from forechord.formats.musicxml_harmony import read_harmony, read_step
from forechord.formats.musicxml_marks import Around, read_marks
from forechord.theory.bars import beat_length, beats_in_bar
from forechord.theory.chord import NO_CHORD
from forechord.theory.marks import Marks
from forechord.theory.repeats import check_length
from forechord.theory.score import Note, Score
from forechord.theory.spelling import with_relative_minor

_MOST_ELEMENTS = 600_000
_NO_CHORD = re.compile(r"\W*N\.? ?C\b\W*")  # typed as words, where a program has no such chord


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
    with open_zip(content) as archive:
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
    for measure, with_chords, with_marks in zip(lead, harmony, parts[0]):
        measure.chords, measure.marks = with_chords.chords, with_marks.marks
    title = root.findtext("work/work-title") or root.findtext("movement-title") or ""
    names = root.findtext("identification/creator[@type='composer']") or ""
    artists = tuple(filter(None, map(str.strip, re.split(r",|&|/|\band\b", names))))
    sound = root.find(".//sound[@tempo]")
    tempo = float(sound.attrib["tempo"]) if sound is not None else 120.0
    score = lay_out(title.strip() or fallback_title, lead)
    tempo = tempo / score.beat_length if 10 <= tempo <= 999 else score.tempo
    return score._replace(artists=artists, tempo=tempo)


def _measures(part: Element) -> list[Measure]:
    elements = part.findall("measure")
    check_length(len(elements))
    reader = _PartReader()
    for element in elements:
        reader.read(element)
    return reader.measures


class _PartReader:
    def __init__(self) -> None:
        self.measures: list[Measure] = []
        self._divisions, self._signature = 1.0, (4, 4)
        self._voice: str | None = None  # the first to have a note
        self._copies = 0  # under a measure-repeat sign, the measure this many back
        self._next_marks = Marks()
        self._keys: tuple[int, ...] = ()

    def read(self, element: Element) -> None:
        for attributes in element.findall("attributes"):
            self._set(attributes)
        measure = Measure(beats_in_bar(*self._signature), beat_length(*self._signature))
        measure.marks, self._next_marks = self._next_marks, Marks()
        measure.keys = self._keys
        per_beat, cursor, onset = self._divisions * measure.beat_length, 0.0, 0.0
        signs = []
        for child in element:
            beats = _number(child, "duration") / per_beat
            if child.tag == "note":
                if child.find("chord") is None:
                    onset, cursor = cursor, cursor + beats
                self._note(child, measure, onset, beats)
            elif child.tag in ("backup", "forward"):
                cursor = max(cursor + (beats if child.tag == "forward" else -beats), 0)
            elif child.tag == "harmony":
                if child.get("type") != "alternate" and (chord := read_harmony(child)):
                    measure.chords.append((cursor + _number(child, "offset") / per_beat, chord))
            elif child.tag in ("barline", "direction", "sound"):
                if any(_NO_CHORD.fullmatch(words.text or "") for words in child.iter("words")):
                    measure.chords.append((cursor, NO_CHORD))
                signs.append((child, cursor + _number(child, "offset") / per_beat))
            measure.length = max(measure.length, cursor)
        sung = max((note.end for note, _ in measure.notes), default=0)
        measure.length = min(measure.length, max(sung, measure.metre))  # stray rests add no beat
        before = self.measures[-1].marks if self.measures else Marks()
        for sign, at in signs:
            late = at > measure.length / 2 > 0
            read_marks(sign, late, Around(before, measure.marks, self._next_marks))
        _spread_stacked_chords(measure)
        self.measures.append(self._repeated(measure))

    def _set(self, attributes: Element) -> None:
        self._divisions = _number(attributes, "divisions") or self._divisions
        if top := sum(map(int, attributes.findtext("time/beats", "0").split("+"))):
            bottom = int(attributes.findtext("time/beat-type", "4"))
            if not (0 < top <= 32 and 0 < bottom <= 64):
                raise ForechordError(f"cannot use the metre {top}/{bottom}")
            self._signature = top, bottom
        if attributes.find("key/fifths") is not None:
            # Editors write "major" whatever the mode, and no sharps for a sheet with no key.
            sharps = int(_number(attributes, "key/fifths"))
            self._keys = with_relative_minor(7 * sharps) if sharps else ()
        for sign in attributes.findall("measure-style/measure-repeat"):
            self._copies = 0 if sign.get("type") == "stop" else int((sign.text or "").strip() or 1)

    def _note(self, note: Element, measure: Measure, onset: float, beats: float) -> None:
        pitch = note.find("pitch")
        if pitch is None or beats <= 0 or not _is_played(note):
            return
        self._voice = self._voice or note.findtext("voice")
        if note.findtext("voice", self._voice) == self._voice:
            number = 12 * int(_number(pitch, "octave") + 1) + read_step(pitch, "")
            tied = note.find("tie[@type='stop']") is not None
            measure.notes.append((Note(onset, onset + beats, min(max(number, 0), 127)), tied))

    def _repeated(self, measure: Measure) -> Measure:
        """Some programs write out what a repeat sign stands for, and some leave it empty."""
        if not 0 < self._copies <= len(self.measures):
            return measure
        source = self.measures[-self._copies]
        notes, chords = measure.notes or source.notes, measure.chords or source.chords
        return replace(measure, notes=notes, chords=chords)


def _number(parent: Element, name: str) -> float:
    value = float(parent.findtext(name) or 0)
    if not abs(value) < 1e9:
        raise ValueError(f"<{name}> is {value}")
    return value


def _is_played(note: Element) -> bool:
    return note.find("cue") is None and note.findtext("notehead") != "slash"


def _spread_stacked_chords(measure: Measure) -> None:
    """Chords given one after another over a single long note share the time until the next."""
    times = [at for at, _ in measure.chords]
    if len(set(times)) == len(times) or len(times) > 64:
        return
    for index, (at, chord) in enumerate(measure.chords):
        until = min((time for time in times if time > at), default=max(measure.metre, at))
        share = times[:index].count(at) / times.count(at)
        measure.chords[index] = (at + share * (until - at), chord)
