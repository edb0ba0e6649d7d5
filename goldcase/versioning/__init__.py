"""Workspaces, releases and policy versions. The only code that calls git or DVC."""
