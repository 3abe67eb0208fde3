"""Reading lists of sites in the forms that people have them."""

from pagetruth.seeds.options import SeedOptions
from pagetruth.seeds.reader import Rejection, SeedList

__all__ = ["Rejection", "SeedList", "SeedOptions"]
