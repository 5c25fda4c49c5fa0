"""Translations that are kept between runs, and when they may be reused."""
