"""The `pagetruth` command. Each subcommand is a Scrapy command in `crawler/commands/`."""
