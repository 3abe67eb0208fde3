"""Finding what a phrase could mean, given only its text and the elements of the image.

It is the check on the rest of `chat`, so it imports none of it, and goes by position where the
phrases go by structure. In doubt it counts an element in: a rival too many only costs a row.
"""

from pagetruth.screens.resolver.resolver import Resolver

__all__ = ["Resolver"]
