"""forechord replay."""

import json
from pathlib import Path

import click

from forechord import offline
from forechord.cli import options
from forechord.engine.events import Forecast, Output, Settled
from forechord.errors import ForechordError, printable
from forechord.formats.files import as_text, write_new
from forechord.report.html import html_report
from forechord.report.scoring import tunes_of
from forechord.report.text import text_report
from forechord.theory.spelling import label_names


@click.command()
@click.argument("file", type=options.PATH)
@click.option("--model", metavar="recall|multiscale|PATH", help="In place of the recorded one.")
@click.option("--style", metavar="NAME|PATH", help="In place of the recorded one.")
@options.book
@click.option("--no-book", is_flag=True, help="Leave out the recorded book.")
@options.spelling
@options.as_json
@click.option(
    "--forecasts", is_flag=True, help="Print a line of JSON for every forecast and revision."
)
@click.option("--report", type=options.PATH, help="Also write the report as a web page.")
def replay(
    file: Path,
    model: str | None,
    style: str | None,
    book: tuple[Path, ...],
    no_book: bool,
    spelling: str,
    as_json: bool,
    forecasts: bool,
    report: Path | None,
) -> None:
    """Run a recording again, and report how far its forecasts came true."""
    outputs = offline.replay(
        file, options.warn, model=model, style=style, book=book or ([] if no_book else None)
    )
    names = label_names(spelling)

    def echoed(output: Output) -> Output:
        if as_json and isinstance(output, Settled):
            print(options.beat_json(output, names))
        elif forecasts and isinstance(output, Forecast):
            chords = [names[label] for label in output.labels]
            print(
                json.dumps(
                    {
                        "beat": output.beat,
                        "revision": output.revision,
                        "forecast": chords,
                        "confidence": output.confidence,
                    }
                )
            )
        return output

    tunes = tunes_of(map(echoed, outputs))
    if not (as_json or forecasts):
        if not tunes:
            raise ForechordError(
                f"{file} holds no beats with chords; check that a clock was running"
            )
        click.echo("\n".join(map(printable, text_report(tunes))))
    if report:
        write_new(report, html_report(as_text(file.name), tunes).encode())
