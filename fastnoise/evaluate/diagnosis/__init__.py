"""What breaks a system, what it loses, and what a normaliser in front of it does."""
