"""Survivors, turned into tasks and hints."""
