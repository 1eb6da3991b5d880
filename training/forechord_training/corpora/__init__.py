"""Readers of the public corpora, and splits by tune."""
