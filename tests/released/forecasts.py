"""Typed chords and their forecasts. Run this file to write the shipped model's golden again."""

import json
from pathlib import Path

import forechord

HERE = Path(__file__).parent
SHIPPED_GOLDEN = HERE / "golden" / "shipped-model.jsonl"
_CHORUS = "Cmaj7 . E7 . | Am7 . . . | Dm7 . Db7 . | Cm6 . F#m7b5 B7 | Em7 . Eb7 . | Dsus4 . G7 ."
_WALTZ = "Bbm . . | Gbmaj7 . . | Cdim7 . F7 | Bbm . N"
# Three choruses with a slip in the second, and then a change of metre.
BARS = "|".join([_CHORUS, _CHORUS.replace("Am7", "Aaug"), _CHORUS, _WALTZ, _WALTZ]).split("|")


def forecasts(model, **options):
    companion, chord, beats = forechord.Companion(model, **options), None, []
    for bar in map(str.split, BARS):
        companion.send("/metre", len(bar))
        for position, word in enumerate(bar, 1):
            chord = chord if word == "." else word
            answer = companion.beat(chord, position)
            beats.append(
                {
                    "chord": answer.heard,
                    "forecast": list(answer.chords),
                    "confidence": [round(chance, 3) for chance in answer.confidence],
                }
            )
    return beats


def write(path, beats):
    path.write_text("".join(json.dumps(beat, separators=(",", ":")) + "\n" for beat in beats))


if __name__ == "__main__":
    write(SHIPPED_GOLDEN, forecasts("recall"))
