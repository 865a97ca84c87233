"""The lines of agent.jsonl: their types, and reading, writing and updating them."""
