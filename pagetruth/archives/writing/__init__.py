"""Writing a capture's responses as WARC, loading them back, and making CDXJ index lines."""
