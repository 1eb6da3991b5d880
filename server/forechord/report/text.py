"""The rehearsal report, for a terminal."""

from forechord.report.scoring import CALLED_AHEAD, Played, table

_BARS_A_LINE = 16


def text_report(tunes: list[Played]) -> list[str]:
    lines = []
    for tune in tunes:
        lines.append(f"{tune.title}: {len(tune.beats)} beats")
        for name, overall, changes, *steps in table(tune):
            lines.append(
                f"  {name:<18}{overall:>8}{changes:>12} " + "".join(f"{step:>5}" for step in steps)
            )
        bars = [
            "".join(
                " " if called is None else "." if called == beat.label else "x"
                for beat, called in bar
            )
            for bar in tune.bars()
        ]
        lines.append("")
        lines += [
            f"  |{'|'.join(bars[at : at + _BARS_A_LINE])}|"
            for at in range(0, len(bars), _BARS_A_LINE)
        ]
        lines.append("")
    return [*lines, f"Each beat as it was called {CALLED_AHEAD} beats before: . right, x wrong."]
