"""Scrapy imports every module here for every command, so each imports its work lazily."""
