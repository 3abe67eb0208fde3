"""One suite for every kind of file store."""

import pytest

from pagetruth.records.errors import InputError, StorageError
from pagetruth.store.files import MissingFileError, open_store


@pytest.fixture(params=["folder", "s3", "s3 with a prefix"])
def store(request, tmp_path):
    if request.param == "folder":
        store = open_store(str(tmp_path / "new" / "store"))
    else:
        prefix = "/a/b/" if "prefix" in request.param else ""
        store = open_store(f"s3://{request.getfixturevalue('aws')}{prefix}")
    assert store.provision()
    return store


def test_what_is_put_comes_back(store):
    store.put("data/a/1.png", b"old")
    store.put("data/a/1.png", b"\x00new")
    assert store.get("data/a/1.png") == b"\x00new"


def test_a_missing_key_is_named(store):
    with pytest.raises(MissingFileError, match="data/none"):
        store.get("data/none")


def test_keys_are_listed_by_prefix(store):
    for key in ["data/a/1", "data/a/2", "data/ab/1", "meta/1"]:
        store.put(key, b"")
    store.check()
    assert sorted(store.keys("data/a/")) == ["data/a/1", "data/a/2"]
    assert sorted(store.keys("data/a")) == ["data/a/1", "data/a/2", "data/ab/1"]
    assert list(store.keys("other/")) == []


def test_deleting_can_be_repeated(store):
    store.put("data/1", b"")
    store.delete("data/1")
    store.delete("data/1")
    assert list(store.keys("data/")) == []


def test_provisioning_again_keeps_the_files(store):
    store.put("data/1", b"kept")
    assert not store.provision()
    assert store.get("data/1") == b"kept"


def test_a_key_cannot_leave_the_folder(tmp_path):
    (tmp_path / "secret").write_text("x")
    store = open_store(str(tmp_path / "store"))
    store.provision()
    for key in ["../secret", str(tmp_path / "secret")]:
        with pytest.raises(MissingFileError):
            store.get(key)


def test_a_file_in_place_of_the_folder_is_explained(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(StorageError, match="STORE_URI"):
        open_store(str(tmp_path / "file")).check()


@pytest.mark.parametrize("uri", ["gs://bucket", "s3://", ""])
def test_unusable_addresses_are_refused(uri):
    with pytest.raises(InputError, match="s3://bucket/prefix"):
        open_store(uri)
