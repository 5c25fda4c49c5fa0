"""Corpora whose text is one field of each record: JSON Lines, CSV and Parquet."""
