"""What each command does, for the command line, the MCP server and Python programs alike."""
