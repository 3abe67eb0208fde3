"""Reading any WARC, WACZ or HAR: indexing it, and finding the response to a request."""
