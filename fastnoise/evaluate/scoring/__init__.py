"""From translations to counts for each sentence, and from those to figures."""
