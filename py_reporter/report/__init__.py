"""Saved reports and live events, turned into lines."""
