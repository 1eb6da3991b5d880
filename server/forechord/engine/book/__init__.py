"""The song book, and following a player through it."""
