"""The model that learns a tune while it is played."""
