"""A login over time: whose it is, what a site changes of it, and when it is lost."""
