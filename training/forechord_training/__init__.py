"""Corpora, networks, baselines, evaluation and export."""
