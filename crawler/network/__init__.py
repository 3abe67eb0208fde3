"""Every connection to a crawled host is made here, and only to an address that is allowed."""
