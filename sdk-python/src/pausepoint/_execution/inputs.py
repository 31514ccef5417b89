"""Loads a run's stored input, which the protocol calls its state. This runs the agent's code, so hold no lock."""

from pausepoint._agent import Agent
from pausepoint._execution.scope import NoGate, Scope
from pausepoint._execution.tracking import in_scope
from pausepoint._limits import STATE_BYTES
from pausepoint._values import convert, decode, encode, revalidate

_LOADING = Scope(NoGate("while an input was being loaded"))
"""A dry resume loads an input too, so nothing there may change the world."""


def encode_input(given: object) -> str:
    return encode(given, path="input", max_bytes=STATE_BYTES)


def open_input(agent: Agent, encoded: str, *, is_from_outside: bool = False) -> object:
    """What an agent gave to `spawn` or `continue_with` has been validated once, and twice might change it."""
    with in_scope(_LOADING):
        if is_from_outside:
            given = revalidate(decode(encoded, path="input"), agent._input_type)
        else:
            given = decode(encoded, path="input", annotation=lambda: agent._input_type)
        return convert(given, agent._input_type)


def migrate_input(agent: Agent, encoded: str, stored_version: int) -> str:
    if stored_version > agent.version:
        raise ValueError(f"The input is of version {stored_version}, and the agent of {agent.version}.")
    for version in range(stored_version + 1, agent.version + 1):
        if version not in agent._migrations:
            raise ValueError(f"The agent has no migration to version {version}.")
        try:
            with in_scope(_LOADING):
                encoded = encode_input(agent._migrations[version](decode(encoded, path="input")))
        except Exception as error:
            raise ValueError(f"The migration to version {version} failed: {type(error).__name__}: {error}") from error
    return encoded
