"""Reading seed lists: text, CSV and Excel files, compressed or not."""

from pagetruth.seeds.options import SeedOptions
from pagetruth.seeds.reader import Rejection, SeedList

__all__ = ["Rejection", "SeedList", "SeedOptions"]
