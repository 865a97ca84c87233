"""The engine that drives the project's Vitest or Jest itself."""
