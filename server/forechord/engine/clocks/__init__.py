"""Where beats come from. Each clock is a timeline that some kind of message keeps in step."""
