"""For scrapyd-deploy, which would otherwise write one that leaves out the walker and the model."""

from setuptools import setup

setup(zip_safe=True)
