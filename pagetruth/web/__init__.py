"""The review app. It runs in its own process, beside any crawls."""
