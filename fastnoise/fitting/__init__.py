"""Learning a noise type from real text, and measuring how realistic noise is."""
