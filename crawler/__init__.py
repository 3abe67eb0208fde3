"""The Scrapy project: seeds, frontier, browser, spider, pipelines and commands."""
