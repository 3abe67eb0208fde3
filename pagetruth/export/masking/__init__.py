"""Masking private values (e-mail addresses, phone and card numbers, keys) in text and pixels."""
