"""Setting a project up, and finding what is wrong with its set-up."""
