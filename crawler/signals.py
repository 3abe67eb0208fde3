page_ended = object()
"""A URL has its outcome, and all of it is durable. Arguments: `row`, `score`, `spider`."""
