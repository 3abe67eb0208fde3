"""`pytest --pagetruth-record=DATASET`. Every pytest run imports this, so it is kept light."""

import pytest


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.getgroup("pagetruth").addoption(
        "--pagetruth-record",
        metavar="DATASET",
        help="Store each Playwright test that passes as a trajectory in this dataset",
    )


def pytest_configure(config: pytest.Config) -> None:
    if dataset := config.getoption("--pagetruth-record"):
        from pagetruth.suite_recording import SuiteRecorder

        config.pluginmanager.register(SuiteRecorder(config, dataset))
