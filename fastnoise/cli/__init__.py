"""The command line: one module per command. It parses and prints; the library does the work."""
