"""boto3's configuration, and its errors in words that say what to do."""

import contextlib
import functools
from collections.abc import Iterator

import boto3
import botocore.session
from botocore import exceptions
from botocore.config import Config
from botocore.loaders import Loader

from pagetruth.records.errors import StorageError

CLIENT_CONFIG = Config(
    retries={"mode": "standard", "max_attempts": 4},
    connect_timeout=5,
    read_timeout=30,
    max_pool_connections=32,
)

_MISSING = {"NoSuchBucket", "ResourceNotFoundException"}
_DENIED = {"403", "AccessDenied", "AccessDeniedException", "AllAccessDisabled"}
_BAD_KEYS = {
    "ExpiredToken",
    "ExpiredTokenException",
    "InvalidAccessKeyId",
    "InvalidClientTokenId",
    "InvalidSignatureException",
    "SignatureDoesNotMatch",
    "UnrecognizedClientException",
}


def session() -> boto3.Session:
    """A session of the caller's own: boto3's default one is not safe to share between threads."""
    core, loader = botocore.session.get_session(), _shared_loader()
    core.register_component("data_loader", loader)
    own = boto3.Session(botocore_session=core)
    loader.search_paths[:] = dict.fromkeys(loader.search_paths)  # each session adds boto3's again
    return own


@functools.cache
def _shared_loader() -> Loader:
    """It keeps the descriptions of the services, whose reading is most of a client's cost."""
    loader: Loader = botocore.session.get_session().get_component("data_loader")
    return loader


def error_code(error: exceptions.ClientError) -> str:
    return error.response.get("Error", {}).get("Code", "")


@contextlib.contextmanager
def explained(resource: str, permission: str) -> Iterator[None]:
    """Turn a failed call on `resource`, which needs `permission`, into a StorageError."""
    try:
        yield
    except exceptions.ClientError as error:
        raise StorageError(_explain_answer(error, resource, permission)) from error
    except exceptions.NoCredentialsError as error:
        raise StorageError(
            f"No AWS credentials were found for {resource}. Set AWS_PROFILE, or "
            "AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or give the machine a role."
        ) from error
    except exceptions.NoRegionError as error:
        raise StorageError(
            f"No AWS region is set for {resource}. Set AWS_DEFAULT_REGION."
        ) from error
    except (exceptions.ConnectionError, exceptions.HTTPClientError) as error:
        raise StorageError(
            f"Cannot reach {resource} ({error}). Check the network and AWS_ENDPOINT_URL."
        ) from error
    except exceptions.BotoCoreError as error:
        raise StorageError(f"Cannot use {resource}: {' '.join(str(error).split())}") from error


def _explain_answer(error: exceptions.ClientError, resource: str, permission: str) -> str:
    code = error_code(error)
    if code in _MISSING:
        return (
            f"Cannot find {resource}. Check its name and the AWS region, "
            "or create it with `scrapy provision` and the same settings."
        )
    if code in _DENIED:
        return f"Access to {resource} was denied. Grant {permission} to these AWS credentials."
    if code in _BAD_KEYS:
        return f"AWS rejected the credentials for {resource} ({code}). Renew or correct them."
    return f"Cannot use {resource}: {error}"
