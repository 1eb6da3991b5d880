"""Results as Markdown tables, ready for the docs."""

from collections.abc import Iterable, Sequence


def table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    def line(cells: Sequence[object]) -> str:
        return f"| {' | '.join(map(_cell, cells))} |"

    return "\n".join([title, "", line(header), "|" + "---|" * len(header), *map(line, rows), ""])


def _cell(value: object) -> str:
    return f"{value:.1f}".replace("nan", "-") if isinstance(value, float) else str(value)
