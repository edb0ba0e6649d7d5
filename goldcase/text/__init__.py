"""The conventions of mail text: quotes, forwards, signatures and HTML."""
