"""The worker: its connection to the server, and the runs that it has."""
