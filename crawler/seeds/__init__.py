"""Reading lists of sites in the forms that people have them."""

from crawler.seeds.options import SeedOptions
from crawler.seeds.reader import Rejection, SeedList

__all__ = ["Rejection", "SeedList", "SeedOptions"]
