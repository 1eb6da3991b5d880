"""Text charts: headers, then sections of bars."""

from dataclasses import dataclass, field, replace

from forechord.errors import ForechordError, quoted
from forechord.formats.text_bars import PLAIN, Bar, Bars
from forechord.formats.text_headers import check_format, may_mean_a_metre, stated_signature
from forechord.formats.text_lines import Kind, Line, lines_of, without_directions
from forechord.formats.text_words import is_chord
from forechord.theory.alphabet import parse_label
from forechord.theory.form import opens_with_pickup, play_out
from forechord.theory.marks import INTRO, SECTION, Marks
from forechord.theory.score import Chart
from forechord.theory.spelling import parse_key


def parse_chart(text: str, title: str = "") -> Chart:
    """`title` is used if the chart has none. With no bar lines, each chord takes a bar."""
    lines = lines_of(text)
    reader = _Reader(barred=any(line.kind is Kind.BARS for line in lines))
    for line in lines:
        try:
            reader.read(line)
        except ForechordError as error:
            raise ForechordError(f"line {line.number}: {error}") from error
    return reader.chart(title)._replace(keys=() if reader.key is None else (reader.key,))


@dataclass
class _Section:
    name: str = ""
    line: int = 0
    start: int = 0
    marks: Marks = field(default_factory=Marks)  # of the words after its name


class _Reader:
    def __init__(self, barred: bool) -> None:
        self._barred = barred
        self._bars = Bars()
        self._title, self._metre_hinted = "", False
        self.key: int | None = None
        self._paragraph = self._last_line = 0  # the first bar of each
        self._section = _Section()
        self._sections: dict[str, list[Bar]] = {}

    def chart(self, title: str) -> Chart:
        self._end_section()
        written, title = self._bars.written, self._title or title
        if not written:
            raise ForechordError("the chart has no chords; write them like | Dm7 G7 | Cmaj7 |")
        doubts = [f"line {line}: {text}" for line, text in sorted(self._bars.doubts)]
        if not self._bars.metre_said and (self._metre_hinted or may_mean_a_metre(title)):
            doubts.append("it is read in four; if it is not, add a line such as Metre: 3/4")
        bars, marks = [bar.labels for bar in written], [bar.marks for bar in written]
        lengths = [bar.beat_length for bar in written]
        if all(mark is PLAIN for mark in marks):
            return Chart(title, bars, beat_length=lengths[0], doubts=doubts, beat_lengths=lengths)
        self._end_unbounded_intro()
        order, layout, more = play_out(
            [bar.marks for bar in written],  # afresh, since the intro may have changed them
            opens_with_pickup(bars, marks),
            lambda bar: f"line {written[bar].line}",
        )
        played, lengths = [bars[i] for i in order], [lengths[i] for i in order]
        return Chart(title, played, (), lengths[layout.top], layout, doubts + more, lengths)

    def _end_unbounded_intro(self) -> None:
        """`Intro: | C | G |` is that line alone, if nothing else ends it."""
        first = self._bars.written[0]
        bounded = any(bar.marks.double or bar.marks.section for bar in self._bars.written[1:])
        if INTRO.match(first.marks.section) and first.line == self._section.line and not bounded:
            last = max(at for at, bar in enumerate(self._bars.written) if bar.line == first.line)
            self._bars.marks(last).double = True

    def read(self, line: Line) -> None:
        self._bars.line = line.number
        if line.doubt:
            self._bars.doubt(line.doubt)
        if line.kind in (Kind.HEADER, Kind.PROSE) and not self._bars.written:
            self._metre_hinted |= may_mean_a_metre(line.text)
        match line.kind:
            case Kind.BARS | Kind.CHORDS:
                self._music(line)
            case Kind.SECTION:
                self._begin_section(line.name, line.text)
            case Kind.HEADER:
                self._header(line.name, line.text)
            case Kind.DIRECTION:
                self._direction(line.text)
            case Kind.PROSE:
                self._prose(line.text)
            case Kind.BLANK:
                self._paragraph = len(self._bars.written)
                if INTRO.match(self._section.name) and self._paragraph > self._section.start:
                    self._bars.marks(-1).double = True

    def _header(self, name: str, value: str) -> None:
        if name == "title":
            if self._bars.written:
                raise ForechordError("a second tune starts here; give each tune its own file")
            self._title = value
        elif name == "key" and self.key is None:
            self.key = parse_key(value)
            self._header("", value)  # which may go on to give the metre
        elif name == "format":
            check_format(value)
        elif signature := stated_signature(name, value):
            self._bars.set_metre(signature)
        elif name == "capo" and value.strip("0 "):
            self._bars.doubt("the capo is ignored: chords are read at their written pitch")
        elif name in ("form", "order", "structure", "repeat"):
            self._bars.doubt(
                f"{quoted(value, 60)} is left to the players; write the bars in that order"
            )
        elif SECTION.match(name) or name == "coda":
            self._bars.doubt(f"{quoted(f'{name}: {value}', 60)} is not chords, and is skipped")

    def _prose(self, text: str) -> None:
        if signature := stated_signature("", text):
            self._bars.set_metre(signature)
        said = Marks()
        said.read(text)
        if (
            not self._bars.written
            and not self._title
            and not self._section.name
            and text[0].isalpha()
        ):
            self._title = text
        elif self._bars.written and not self._barred and " " not in text:
            parse_label(text)  # which names what is wrong with it
        elif (
            self._bars.written or said.remarks or text.lower().startswith("capo")
        ) and not signature:
            self._bars.doubt(f"{quoted(text)} is not chords, and is skipped")

    def _begin_section(self, name: str, words: str) -> None:
        self._end_section()
        name, directions = without_directions(name)
        self._section = _Section(name, self._bars.line, len(self._bars.written))
        self._paragraph = len(self._bars.written)
        for direction in (*directions, words):
            self._section.marks.read(direction)
        for remark in self._section.marks.remarks:
            self._bars.doubt(f"{quoted(remark)} is left to the players")
        self._bars.next = replace(self._bars.next, section=name[:40])
        self._bars.next.coda |= self._section.marks.coda
        self._bars.next.segno |= self._section.marks.segno

    def _end_section(self) -> None:
        section, key = self._section, self._section.name.casefold()
        if section.start == len(self._bars.written) and key:
            self._fill_empty(section)
        bars = self._bars.written[section.start :]
        if key and bars:
            self._sections[key] = [replace(bar) for bar in bars]
        if section.marks.times and bars:
            self._bars.repeat_from(section.start, section.marks.times)

    def _fill_empty(self, section: _Section) -> None:
        """A name with no bars under it means that section again."""
        name, self._bars.next = section.name, PLAIN
        key = name.casefold()
        stem = key.rstrip("0123456789 ")  # Verse 2 goes like Verse 1
        known = (self._sections.get(other) for other in (key, stem, f"{stem} 1"))
        if again := next(filter(None, known), None):
            self._bars.written += [replace(bar, line=section.line) for bar in again]
            self._bars.check_length()
        elif self._bars.written and is_chord(name):
            self._bars.doubts.append(
                (section.line, f"{name} has no bars under it, so it is a chord")
            )
            self._bars.add((parse_label(name),) * self._bars.metre)
        elif self._bars.written and name.lower() not in ("chordsend", "songend", "end"):
            self._bars.doubts.append((section.line, f"{quoted(name)} has no bars under it"))

    def _direction(self, words: str) -> None:
        said = Marks()
        said.read(words)
        if said.times and self._section.name and self._section.start == len(self._bars.written):
            self._section.marks.times = said.times
        elif said.times and self._bars.written:
            if self._paragraph < self._last_line and not self._bars.written[-1].marks.closes:
                raise ForechordError(f"{words} could be of one line or several; use |: and :|")
            self._bars.repeat_from(self._last_line, said.times)
        else:
            self._bars.cell(words)

    def _music(self, line: Line) -> None:
        if line.name:
            self._begin_section(line.name, "")
        self._last_line, text = len(self._bars.written), line.text
        if line.kind is Kind.CHORDS:
            self._bars.unbarred_line(text, self._barred)
        else:
            self._bars.barred_line(text)
        self._bars.check_length()
        last = self._bars.written[-1].marks if len(self._bars.written) > self._last_line else PLAIN
        if last.times and not last.closes and not text.endswith("|"):
            self._bars.repeat_from(self._last_line, last.times)
