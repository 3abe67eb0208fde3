import pytest

from pagetruth.seeds import Rejection, SeedList, SeedOptions


@pytest.fixture
def read(tmp_path):
    def read(content, **options):
        path = tmp_path / "sites"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        seeds = SeedList(str(path), SeedOptions(**options))
        return [seed if isinstance(seed, Rejection) else seed.url for seed in seeds]

    return read
