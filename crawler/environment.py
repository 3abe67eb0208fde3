"""Settings in the environment: the user's PAGETRUTH_NAME variables, and those of a worker."""

import os

PREFIX = "PAGETRUTH_"
PRIORITY = 25
"""Above a settings module's, and below a spider's `custom_settings` and `-s`."""
BY_COMMAND = "_BY_COMMAND"
"""A setting that is true unless a program of the user's runs the crawl."""
ORDER = "_PAGETRUTH_ORDER"
"""The variable in which a worker is given its settings and arguments."""


def settings_in_environment() -> dict[str, str]:
    return {
        n.removeprefix(PREFIX): value for n, value in os.environ.items() if n.startswith(PREFIX)
    }
