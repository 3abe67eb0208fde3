"""Small made-up websites to try the crawler on."""
