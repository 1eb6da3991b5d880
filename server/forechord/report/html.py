"""The rehearsal report, as one page that needs nothing else."""

from collections.abc import Sequence
from html import escape
from itertools import groupby
from pathlib import Path

from forechord.report.scoring import CALLED_AHEAD, Played, table
from forechord.theory.spelling import key_name, label_names


def html_report(name: str, tunes: list[Played], warnings: Sequence[str] = ()) -> str:
    style = Path(__file__).with_name("report.css").read_text()
    return f"""<!doctype html>
<html lang="en"><meta charset="utf-8"><title>{escape(name)}</title><style>{style}</style>
<h1>{escape(name)}</h1>
{"".join(f"<p><b>Note:</b> {escape(warning)}.</p>" for warning in warnings)}
<p>Each bar shows what was played. Under it is the forecast from {CALLED_AHEAD} beats before:
<span class="right">right</span>, or <span class="wrong">what was called instead</span>.
The tables give the share of beats forecast rightly, from one to eight beats ahead.</p>
{"".join(map(_tune, tunes))}</html>
"""


def _tune(tune: Played) -> str:
    names = [
        name.replace("b", "♭").replace("#", "♯")
        for name in ("N.C.", *label_names("jazz", tune.key)[1:])
    ]
    header, *rows = table(tune)
    cells = [
        "".join(f"<th>{cell}" for cell in header),
        *("".join(f"<td>{c}" for c in row) for row in rows),
    ]
    bars = []
    for bar in tune.bars():
        played = _spans([("", names[beat.label]) for beat, _ in bar])
        called = _spans(
            [
                ("", "") if x is None else ("right", "") if x == beat.label else ("wrong", names[x])
                for beat, x in bar
            ]
        )
        bars.append(
            f'<div class="bar"><div class="played">{played}</div><div class="called">'
            f"{called}</div></div>"
        )
    about = f"{len(bars)} bars" + ("" if tune.key is None else f", {key_name(tune.key)}")
    return (
        f"<h2>{escape(tune.title)} <small>{about}</small></h2>\n"
        f'<table><tr>{"<tr>".join(cells)}</table>\n<div class="bars">{"".join(bars)}</div>\n'
    )


def _spans(beats: list[tuple[str, str]]) -> str:
    return "".join(
        f'<span class="{kind}" style="flex: {len(list(run))}" title="{text}">{text}</span>'
        for (kind, text), run in groupby(beats)
    )
