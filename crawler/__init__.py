"""The Scrapy project: the spider, its pipelines and middlewares, and the commands."""
