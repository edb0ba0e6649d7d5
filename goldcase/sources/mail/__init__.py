"""Tickets from mailboxes: single mails are parsed, joined into threads, and given their roles."""
