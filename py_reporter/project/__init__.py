"""A StrykerJS project: its root, its config, its files and what changed in them."""
