"""What goldcase says about a set: status, log, diff, release notes and the HTML report."""
