"""The conventions of mail text (quotes, forwards, signatures, HTML), and the parsers of addresses, dates, amounts."""
