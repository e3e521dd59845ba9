"""What a run stands on: threads, MPI, the machine, signals, progress and arrays."""
