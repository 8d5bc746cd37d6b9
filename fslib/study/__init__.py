"""The experiment: a protocol, one fold of work, the runner and the stored run."""
