"""The multi-scale paper: its models, its baselines and its measures."""
