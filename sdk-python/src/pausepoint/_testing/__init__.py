"""What `pausepoint.testing` is made of: a server in memory, for the worker's own executions."""
