"""Gathers charts from files and folders. One bad chart is named, and the rest load."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path

from forechord.errors import ForechordError, quoted
from forechord.formats.files import as_text, files_under, read_text
from forechord.formats.ireal import LINK, parse_ireal, songs
from forechord.formats.scores import ABC, MIDI, MUSICXML, read_score
from forechord.formats.text_chart import parse_chart
from forechord.formats.tunes import Listed, chosen_tune
from forechord.theory.score import Chart, Score

_SUFFIXES = (".txt", ".chart", ".html", ".htm", ".irealb", ".irealbook", *MUSICXML, *ABC)
_CHORDPRO = (".cho", ".chordpro", ".chopro", ".crd", ".pro")
# Files that people keep charts in, and what to do about each.
_UNREADABLE = {
    (".rtf", ".doc", ".docx", ".odt", ".pages"): "a word processor's; save it as plain text (.txt)",
    (".md", ".markdown"): "Markdown; save its chart as plain text (.txt)",
    (".pdf", ".png", ".jpg", ".jpeg"): "a picture of a page; type its chords into a .txt file",
    (".mscz", ".mscx", ".sib", ".mus", ".musx", ".dorico", ".gp", ".gp5", ".sgu", ".mgu"): (
        "in a music program's own format; export it as MusicXML"
    ),
}
DEMO_TUNES = Path(__file__).parent.parent / "tunes"
_SHIPPED = "shipped"
LARGEST_BOOK = 8_000_000  # beats
_MOST_NAMED = 5  # doubts, or files of one kind; `show` lists every doubt

Skipped = Callable[[str], None]


def recorded_name(path: Path) -> str:
    """The tunes that come with forechord move when it is installed again, so they go by a name."""
    path = path.resolve()
    return _SHIPPED if path == DEMO_TUNES.resolve() else str(path)


def recorded_path(name: str) -> Path:
    return DEMO_TUNES.resolve() if name == _SHIPPED else Path(name)


def chart_files(path: Path) -> list[Path]:
    return files_under(path, _SUFFIXES + _CHORDPRO)


def load_charts(paths: Iterable[Path], skipped: Skipped) -> list[Chart]:
    """A book. `skipped` is told of doubts too."""
    charts, beats = list[Chart](), 0
    for chart in read_charts(paths, skipped):
        charts.append(chart)
        if (beats := beats + sum(map(len, chart.bars))) > LARGEST_BOOK:
            raise ForechordError(f"the book is over the limit of {LARGEST_BOOK:,} beats")
    doubts = [f"check {chart.title!r}: {doubt}" for chart in charts for doubt in chart.doubts]
    for doubt in doubts[:_MOST_NAMED]:
        skipped(doubt)
    if len(doubts) > _MOST_NAMED:
        skipped(
            f"and {len(doubts) - _MOST_NAMED:,} more to check: run forechord show --doubts BOOK"
        )
    return charts


def read_charts(
    paths: Iterable[Path], skipped: Skipped, melodies: bool = False, tune: str | None = None
) -> Iterator[Chart]:
    """With `melodies`, tunes that have no chords too. If none can be read, the error says why."""
    causes: list[str] = []  # held back until it is known that they are not the error
    listed = [item for path in paths for item in _listed(path, causes.append, melodies)]
    if tune is not None and listed:
        listed = [chosen_tune(listed, tune)]
    any_read = False
    for item in listed:
        try:
            chart = item.read()
            if not (melodies or any(map(any, chart.bars)) or not chart.melody):
                raise ForechordError("it has no chord symbols")
        except ForechordError as error:
            causes.append(_with_place(error, item.place))
        else:
            any_read = True
            yield chart._replace(title=as_text(chart.title))
    if not any_read:
        more = f" (and {len(causes) - 1:,} more)" * (len(causes) > 1)
        raise ForechordError(f"no chart could be read: {causes[0]}{more}")
    for cause in causes:
        skipped(f"skipped {cause}")


def _listed(path: Path, skipped: Skipped, melodies: bool) -> Iterator[Listed[Chart]]:
    files = chart_files(path)
    if path.is_dir():
        _name_unreadable(path, skipped)
        if not files:
            skipped(f"{path}: it has no {', '.join(_SUFFIXES)} files")
    for file in files:
        try:
            yield from _tunes_in(file, melodies)
        except ForechordError as error:
            skipped(_with_place(error, str(file)))


def _with_place(error: ForechordError, place: str) -> str:
    return str(error) if place in str(error) else f"{place}: {error}"


def _name_unreadable(folder: Path, skipped: Skipped) -> None:
    files = files_under(folder, sum(_UNREADABLE, ()))
    for suffixes, advice in _UNREADABLE.items():
        found = [file for file in files if file.suffix.lower() in suffixes]
        for file in found[:_MOST_NAMED]:
            skipped(f"{file}: it is {advice}")
        if len(found) > _MOST_NAMED:
            skipped(f"{len(found) - _MOST_NAMED:,} more like it in {folder}")


def _tunes_in(path: Path, melodies: bool) -> Sequence[Listed[Chart]]:
    suffix = path.suffix.lower()
    if advice := next((text for kinds, text in _UNREADABLE.items() if suffix in kinds), None):
        raise ForechordError(f"it is {advice}")
    if suffix in MIDI and not melodies:
        raise ForechordError("it is MIDI; write its chart with forechord chart")
    if suffix in MIDI + MUSICXML:
        return [Listed(str(path), None, "", lambda: read_score(path).chart())]
    if suffix in ABC:
        from forechord.formats.abc import abc_tunes

        return [
            Listed(tune.place, tune.title, tune.number, partial(_chart_of, tune))
            for tune in abc_tunes(path)
        ]
    text = read_text(path)
    if "irealb" not in text or not LINK.search(text):
        return [Listed(str(path), None, "", partial(parse_chart, text, path.stem))]
    found = list(songs(text))
    if not found:
        raise ForechordError("its iReal Pro link holds no song; export it again")
    return [
        Listed(f"{quoted(song.title, 80)} in {path}", song.title, "", partial(parse_ireal, *song))
        for song in found
    ]


def _chart_of(tune: Listed[Score]) -> Chart:
    return tune.read().chart()


def read_set_list(path: Path) -> list[str]:
    """Its lines, less blanks and comments. Only the book can tell which are titles."""
    text = read_text(path)
    if text.lstrip().startswith("{\\rtf"):
        raise ForechordError(f"{path} is rich text (RTF); save it as plain text")
    lines = (line.strip() for line in text.splitlines())
    return [line for line in lines if line and not line.startswith("#")]
