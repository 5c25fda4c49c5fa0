"""The command line: one module a command. It parses and prints; the library works."""
