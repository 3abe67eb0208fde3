"""A page's states: what it shows after it is scrolled, opened and hovered over."""
