"""The Python interface: arguments and results around the flows that the commands run. See docs/python.md."""
