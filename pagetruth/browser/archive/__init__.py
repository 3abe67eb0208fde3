"""Recording a page's responses, and showing a page from those of an archive."""
