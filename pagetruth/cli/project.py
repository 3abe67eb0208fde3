"""The settings module that `pagetruth` runs with."""

import configparser
import importlib
import os
import sys

from scrapy.settings import Settings, default_settings
from scrapy.utils.conf import init_env
from scrapy.utils.project import ENVVAR, get_project_settings

from crawler import settings as defaults
from pagetruth.records.errors import InputError


def project_settings() -> Settings:
    """Those that SCRAPY_SETTINGS_MODULE or `scrapy.cfg` names, and otherwise ours."""
    is_named = ENVVAR in os.environ
    try:
        if not is_named:
            init_env(os.environ.get("SCRAPY_PROJECT", "default"))
    except configparser.Error as error:
        raise InputError(f"scrapy.cfg cannot be read: {error}") from None
    name = os.environ[ENVVAR] = os.environ.get(ENVVAR) or defaults.__name__
    try:
        module = importlib.import_module(name)
    except ImportError as error:
        source = ENVVAR if is_named else "scrapy.cfg"
        raise InputError(f"{source} names {name}, which cannot be imported: {error}") from None
    if not (is_named or any(_is_ours_alone(setting) for setting in vars(module))):
        print(
            f"{name}, which scrapy.cfg names, is taken to be another project's and is not used. "
            "To use it, start it with `from pagetruth.settings import *`.",
            file=sys.stderr,
        )
        os.environ[ENVVAR] = defaults.__name__

    settings = get_project_settings()
    # A module of the user's may lack these.
    settings.set("COMMANDS_MODULE", settings["COMMANDS_MODULE"] or defaults.COMMANDS_MODULE)
    settings.set("SPIDER_MODULES", settings.getlist("SPIDER_MODULES") or defaults.SPIDER_MODULES)
    return settings


def _is_ours_alone(setting: str) -> bool:
    return setting in defaults.declared_names and not hasattr(default_settings, setting)
