import pytest

import pagetruth


@pytest.fixture(scope="module")
def capturer():
    """One browser for a module. Its pages may also load from a second site, on 127.0.0.2."""
    with pagetruth.Capturer(allowed_networks="127.0.0.1,127.0.0.2") as kept:
        yield kept
