"""Chords for a melody: the Cremo HMM, and the default that builds on it."""
