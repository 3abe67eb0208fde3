"""Respecting sites' wishes: robots.txt, opt-outs, crawl delays and removal requests."""
