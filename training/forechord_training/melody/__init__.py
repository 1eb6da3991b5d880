"""The melody models: two readers, and the styles that ship with them."""
