"""An httpx client whose requests are calls of the run that makes them. docs/python-frameworks.md is the manual.

All its connections belong to one thread of its own. So a response is read to its end whatever the agent's thread or
loop is doing, a pause can abort a plain function's request, and any thread or loop may use the client.
"""
