"""What lies outside this program: files, JSON input, git, GitHub and Node."""
