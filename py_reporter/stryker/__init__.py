"""Driving a StrykerJS project."""
