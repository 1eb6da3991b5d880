"""The keyboard listener: its data, network and training."""
