"""Files and pipes: codecs, aligned blocks of lines, ordered threads, atomic output."""
