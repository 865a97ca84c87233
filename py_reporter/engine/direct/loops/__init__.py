"""Loops that a mutant keeps going: counting their turns, and proving that they will not end."""
