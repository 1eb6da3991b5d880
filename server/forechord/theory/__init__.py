"""Chords, spellings, alphabets, voicings and charts, as pure values."""
