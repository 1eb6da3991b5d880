"""The one exception that users see."""


class ForechordError(ValueError):
    """A mistake in what the user gave. The message is one line that names the cause."""


def how_to_add(extra: str) -> str:
    """A plain `pip install` would miss the environment that `uv tool` makes."""
    return f"install forechord again with its {extra} extra, writing '.[{extra}]' for the final dot"


def quoted(value: object, limit: int = 40) -> str:
    """A user's value, made short and printable for a message."""
    text = repr(value)
    return text if len(text) <= limit else text[:limit] + "..."


def printable(text: str) -> str:
    """Titles and errors hold users' text, which must not steer the terminal."""
    return "".join(letter if letter.isprintable() else "?" for letter in text)
