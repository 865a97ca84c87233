"""A result over time: staleness, the same mutant after edits, and accepted mutants."""
