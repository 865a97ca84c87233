"""The engine that hands mutants to the project's own Stryker."""
