"""Executes one run: its function, its operations, its replay and its stop.

An agent's code may block the event loop, or run in threads. So this package's state belongs to no thread. It is guarded
by the worker's one lock, and changed by whoever has news: the agent's code, or the worker's connection thread. Plain
methods expect the lock to be held, unless they say otherwise, and coroutines take it. No agent's code runs under it.
"""
