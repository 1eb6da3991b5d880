"""forechord bench."""

from pathlib import Path
from tempfile import TemporaryDirectory

import click

from forechord.bench import band, files, following, live, stress
from forechord.cli import options
from forechord.engine.events import FASTEST, SLOWEST
from forechord.formats.files import files_under
from forechord.formats.scores import MIDI
from forechord.ports.midi_routing import BACKENDS
from forechord.report.tables import table


@click.command()
@click.argument(
    "parts", nargs=-1, type=click.Choice(["live", "files", "follow", "band", "gig", "soak"])
)
@click.option(
    "--beats", type=click.IntRange(4), default=300, help="Live, follow and band: for each path."
)
@click.option("--bpm", type=options.Between(SLOWEST, FASTEST), default=300.0, help="Live.")
@click.option(
    "--hours",
    type=options.Between(0.001, 100),
    default=10.0,
    help="Gig: of playing, with the idle time skipped.",
)
@click.option(
    "--minutes", type=options.Between(0.05, 6000), default=20.0, help="Soak: in real time."
)
@click.option(
    "--takes", type=options.PATH, multiple=True, help="Gig and soak: MIDI files, or a folder."
)
@options.book
@click.option("--midi-backend", type=click.Choice(list(BACKENDS)))
def bench(
    parts: tuple[str, ...],
    beats: int,
    bpm: float,
    hours: float,
    minutes: float,
    takes: tuple[Path, ...],
    book: tuple[Path, ...],
    midi_backend: str | None,
) -> None:
    """Time each live path and each command. Only live and files run unless named."""
    for part in parts or ("live", "files"):
        options.warn(f"timing: {part}")
        with TemporaryDirectory() as name:
            folder = Path(name)
            if part == "live":
                rows = live.live(folder, beats, bpm, midi_backend, options.warn)
                click.echo(table(f"{beats} beats at {bpm:g} BPM", live.HEADER, rows))
            elif part == "files":
                click.echo(
                    table("Whole commands include start-up", files.HEADER, files.files(folder))
                )
            elif part == "follow":
                title = f"{beats} beats at {60 / following.PERIOD:g} BPM"
                click.echo(table(title, following.HEADER, following.following(beats)))
            elif part == "band":
                rows = band.band(folder, beats, midi_backend)
                click.echo(table(f"{beats} beats at {band.TEMPO} BPM", band.HEADER, rows))
            else:
                seconds = 60 * minutes if part == "soak" else 3600 * hours
                played = [file for path in takes for file in files_under(path, MIDI)]
                rows = stress.stress(folder, seconds, part == "soak", played, book)
                click.echo(table(f"{seconds / 60:g} minutes", stress.HEADER, rows))
