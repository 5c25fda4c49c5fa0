"""Reading and writing corpora: codecs, aligned blocks of lines, atomic output."""
