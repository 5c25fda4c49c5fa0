"""Learning a noise type from real text, and measuring how real noise is."""
