"""The `pagetruth` command. Each subcommand is a Scrapy command in `crawler/commands/`."""

import importlib
import sys
from pathlib import Path

# The working folder is on the path too, and may hold a crawler.py or classifier.py of the user's.
sys.path.insert(0, str(Path(__file__).parents[2]))
try:
    importlib.import_module("crawler")
    importlib.import_module("classifier")
finally:
    del sys.path[0]
