"""From a config file and a parallel corpus to trained systems and their report."""
