"""The keyboard listener: its data, network and measures."""
