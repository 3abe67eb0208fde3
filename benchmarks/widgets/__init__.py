"""Generated forms and widget pages, for the visual classes that are rare on the web."""
