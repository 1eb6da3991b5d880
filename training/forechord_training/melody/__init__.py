"""The melody models: learned emissions, styles, and their measures."""
