"""What a crawl stores: records, files and the index. Usable without Scrapy or a browser."""

__version__ = "0.2.0"
