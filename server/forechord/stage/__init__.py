"""The stage page, served from a process of its own."""
