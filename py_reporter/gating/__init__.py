"""The verdict on a report."""
