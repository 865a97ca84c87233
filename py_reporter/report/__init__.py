"""The report: its lines, and reading, building, updating and merging it."""
