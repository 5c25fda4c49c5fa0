"""Work in several processes: jobs on this machine or on Slurm, and shards."""
