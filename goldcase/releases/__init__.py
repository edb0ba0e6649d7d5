"""Bringing labels, fixes and the policy into a draft, and releasing, verifying and sharing the result."""
