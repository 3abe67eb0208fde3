"""URLs, credentials, robots.txt, and the address guard that every connection passes."""
