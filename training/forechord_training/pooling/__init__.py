"""The network that pools the evidence of earlier choruses: its data and training."""
