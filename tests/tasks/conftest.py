import contextlib

import pytest

from tests.tasks.making import Workshop


@pytest.fixture(scope="module")
def workshop():
    """Tests that use it need the marker `browser`."""
    with contextlib.closing(Workshop()) as opened:
        yield opened
