"""forechord replay."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from forechord import offline
from forechord.cli import band_options, options
from forechord.cli.own_playing import OwnPlaying
from forechord.engine.events import Forecast, Output, Settled
from forechord.engine.settings import Settings
from forechord.errors import ForechordError, printable
from forechord.formats.files import as_text, refuse_if_taken, write_new
from forechord.formats.recording import read_recording
from forechord.report.book import charts_in
from forechord.report.html import html_report
from forechord.report.rehearsal import rehearsals_of
from forechord.report.take import symbols_in, tunes_of
from forechord.report.text import text_report
from forechord.theory.spelling import label_names


@click.command()
@click.argument("file", type=options.PATH)
@click.option("--model", metavar="recall|multiscale|PATH", help="In place of the recorded one.")
@click.option("--style", metavar="NAME|PATH", help="In place of the recorded one.")
@options.book
@options.no_book
@options.follow
@options.tightness(None)
@options.spelling
@options.as_json
@click.option(
    "--forecasts", is_flag=True, help="Print a line of JSON for every forecast and revision."
)
@band_options.band
@band_options.notes
@band_options.out
@click.option("--report", type=options.PATH, help="Also write the report as a web page.")
def replay(
    file: Path,
    model: str | None,
    style: str | None,
    book: tuple[Path, ...],
    no_book: bool,
    clock: str | None,
    tightness: float | None,
    spelling: str,
    as_json: bool,
    forecasts: bool,
    notes: bool,
    out: Path | None,
    report: Path | None,
    **band: Any,
) -> None:
    """Run a recording again, and report where the playing and the forecasts went astray."""
    refuse_if_taken(report)
    warnings: list[str] = []

    def warn(text: str) -> None:
        warnings.append(text)
        options.warn(text)

    def changed(recorded: Settings) -> Settings:
        settings = recorded._replace(
            clock=clock or recorded.clock,
            tightness=recorded.tightness if tightness is None else tightness,
        )
        return band_options.with_band(settings, band)

    other_book, own = book if book or no_book else None, OwnPlaying(notes, out)
    outputs = offline.replay(
        file,
        warn,
        model=model,
        style=style,
        book=other_book,
        sounding=notes or bool(out),
        changed=changed,
    )
    names = label_names(spelling)

    def echoed(output: Output) -> Output:
        if as_json and isinstance(output, Settled):
            print(options.beat_json(output, names))
        elif forecasts and isinstance(output, Forecast):
            print(_forecast_json(output, names))
        own.add(output)
        return output

    prints_report, tunes = not (as_json or forecasts or notes or out), []
    if prints_report or report:
        recording = read_recording(file, lambda _: None)
        played = tunes_of(map(echoed, outputs), symbols_in(recording.inputs))
        recorded_book = offline.Setup.of(file, recording.settings).book
        tunes = rehearsals_of(
            played, charts_in(recorded_book if other_book is None else other_book)
        )
    else:
        for output in outputs:
            echoed(output)
    own.finish(read_recording(file, lambda _: None).inputs if out else ())
    if prints_report:
        if not tunes:
            raise ForechordError(
                f"{file} holds no beats with chords; if it had no clock, add --clock follow"
            )
        click.echo("\n".join(map(printable, text_report(tunes))))
    if report:
        write_new(report, as_text(html_report(file.name, tunes, warnings)).encode())


def _forecast_json(forecast: Forecast, names: Sequence[str]) -> str:
    return json.dumps(
        {
            "beat": forecast.beat,
            "revision": forecast.revision,
            "forecast": [names[label] for label in forecast.labels],
            "confidence": forecast.confidence,
        }
    )
