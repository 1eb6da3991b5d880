"""Gathers charts from files and folders. One bad chart is named, and the rest load."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from forechord.errors import ForechordError
from forechord.formats import ireal
from forechord.formats.files import as_text, files_under, read_text
from forechord.formats.musicxml import read_musicxml
from forechord.formats.text_chart import parse_chart
from forechord.theory.score import Chart

_MUSICXML = (".musicxml", ".xml", ".mxl")
_SUFFIXES = (".txt", ".chart", ".html", ".htm", ".irealb", ".irealbook", *_MUSICXML)
DEMO_TUNES = Path(__file__).parent.parent / "tunes"
LARGEST_BOOK = 8_000_000  # beats


def chart_files(path: Path) -> list[Path]:
    return files_under(path, _SUFFIXES)


def load_charts(paths: Iterable[Path], skipped: Callable[[str], None]) -> list[Chart]:
    charts, beats = list[Chart](), 0
    for path in paths:
        before = len(charts)
        for file in chart_files(path):
            try:
                for chart in _charts(file, skipped):
                    charts.append(chart._replace(title=as_text(chart.title)))
                    if (beats := beats + sum(map(len, chart.bars))) > LARGEST_BOOK:
                        break
            except ForechordError as error:
                skipped(
                    f"skipped {error}" if str(file) in str(error) else f"skipped {file}: {error}"
                )
            if beats > LARGEST_BOOK:
                raise ForechordError(f"the book is over the limit of {LARGEST_BOOK:,} beats")
        if len(charts) == before and path.is_dir():
            skipped(f"{path} has no readable {', '.join(_SUFFIXES)} files")
    if not charts:
        raise ForechordError("no chart could be read; give text charts, iReal Pro or MusicXML")
    return charts


def _charts(path: Path, skipped: Callable[[str], None]) -> Iterator[Chart]:
    if path.suffix.lower() in _MUSICXML:
        score = read_musicxml(path)
        if not score.chords:
            raise ForechordError("it has no chord symbols")
        yield score.chart()
        return
    text = read_text(path)
    if "irealb" not in text or not ireal.LINK.search(text):
        yield parse_chart(text, path.stem)
        return
    songs = list(ireal.songs(text))
    if not songs:
        raise ForechordError("its iReal Pro link holds no song; export it again")
    for title, music in songs:
        try:
            yield ireal.parse_ireal(title, music)
        except ForechordError as error:
            skipped(f"skipped {title!r} in {path}: {error}")


def read_set_list(path: Path) -> list[str]:
    """Its lines, less blanks and comments. Only the book can tell which are titles."""
    lines = (line.strip() for line in read_text(path).splitlines())
    return [line for line in lines if line and not line.startswith("#")]
