"""Reading a reply as its customer does: without markup, with each value in one form, and with English grammar."""
