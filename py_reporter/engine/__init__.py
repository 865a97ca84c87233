"""Turning mutants into results: the selection, the two engines and the recorder."""
