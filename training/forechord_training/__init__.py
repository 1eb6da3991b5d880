"""Corpora, networks, baselines, evaluation and export."""

import os

# Torch's threads spin as they wait for each other, which takes ten times as long if another
# program has one of the cores. OpenMP reads this when torch is imported.
os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
