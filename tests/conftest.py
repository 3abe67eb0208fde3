import gc
import os
import signal
import subprocess
import sys
import uuid

import pytest
from hypothesis import Phase, settings

from tests.support.forking import ForkServer
from tests.support.markers import (  # noqa: F401
    pytest_collection_modifyitems,
    pytest_configure,
    pytest_runtest_call,
    pytest_runtest_setup,
)
from tests.support.project import Project
from tests.support.waiting import free_port, is_listening, wait_until
from tests.support.web import Site

# A shell ignores Ctrl-C in its background jobs, and the commands under test would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)
# Explaining traces every line, which takes minutes for a state machine that fails.
_PHASES = set(Phase) - {Phase.explain}
settings.register_profile("seeded", derandomize=True, deadline=None, database=None, phases=_PHASES)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def _sealed_environment(tmp_path_factory):
    """No test can find real AWS keys, a real endpoint or the user's own settings."""
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            ambient = name.startswith(("AWS_", "PAGETRUTH_")) or name.lower().endswith("_proxy")
            if ambient and name != "PAGETRUTH_CHROMIUM_PATH":
                patch.delenv(name)
        for name, value in {
            "AWS_ACCESS_KEY_ID": "testing",
            "AWS_SECRET_ACCESS_KEY": "testing",
            "AWS_DEFAULT_REGION": "eu-west-1",
            "AWS_EC2_METADATA_DISABLED": "true",
            "AWS_ENDPOINT_URL": f"http://127.0.0.1:{free_port()}",
            "AWS_CONFIG_FILE": os.devnull,
            "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
            "XDG_CACHE_HOME": str(tmp_path_factory.mktemp("cache")),
            "XDG_STATE_HOME": str(tmp_path_factory.mktemp("state")),
            # Playwright's driver, which starts with every browser, is then compiled only once.
            "NODE_COMPILE_CACHE": str(tmp_path_factory.mktemp("node")),
        }.items():
            patch.setenv(name, value)
        with ForkServer():
            yield


@pytest.fixture(scope="session")
def moto_endpoint():
    port = free_port()
    command = [sys.executable, "-m", "moto.server", "-H", "127.0.0.1", "-p", str(port)]

    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as server:
        try:
            wait_until(lambda: is_listening(port))
            yield f"http://127.0.0.1:{port}"
        finally:
            server.terminate()


@pytest.fixture
def aws(moto_endpoint, monkeypatch):
    """Points boto3 at moto, and gives a name that no bucket or table has yet."""
    monkeypatch.setenv("AWS_ENDPOINT_URL", moto_endpoint)
    return f"test-{uuid.uuid4().hex[:12]}"


@pytest.fixture
def site():
    with Site() as served:
        yield served


@pytest.fixture
def other_site():
    with Site() as served:
        yield served


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)


@pytest.hookimpl(wrapper=True)
def pytest_collection():
    """Each worker imports every test module, and none of what that makes is garbage."""
    gc.disable()
    try:
        return (yield)
    finally:
        gc.freeze()
        gc.enable()
