"""Results as text and files. `fastnoise.report` has the public names."""
