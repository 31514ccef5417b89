"""What the gate API is told about an operation. It takes plain JSON, which is only for an operator to read."""

import json
from collections.abc import Mapping

from pausepoint._execution.requests import Ended, Request
from pausepoint._limits import DETAILS_BYTES
from pausepoint._values import details_of, encode, encode_error, fingerprint, judge
from pausepoint._values.format import TAG
from pausepoint._wire import present

Report = Mapping[str, object]

NOT_BEGUN: Report = {"outcome": "failed", "notPerformed": True, "result": "It was never begun."}
INTERRUPTED: Report = {"outcome": "unknown", "result": "It was interrupted."}
NOT_FOUND: Report = {"outcome": "failed", "result": "Its reconcile found that it had not happened."}
SUPERSEDED: Report = {"outcome": "failed", "result": "A later attempt under the same idempotency key succeeded."}


def details(request: Request) -> object:
    # Equal details mean a repeat, so arguments that cannot be shown must be refused, as a worker refuses them.
    fingerprint(request.arguments, path=f"{request.name}'s arguments")
    return _plain(details_of(request.arguments))


def usage(request: Request, result: object) -> Report:
    used = request.usage_of(result)
    return present(usage=used, model=request.model) if used else {}


def end_of(ended: Ended) -> Report:
    if ended.error is None:
        return {"outcome": "succeeded", "result": _shown_result(ended.value)}
    error = _plain(encode_error(ended.error))
    proof = judge(ended.error)
    if proof.get("notPerformed"):
        return {"outcome": "failed", "notPerformed": True, "result": error}
    # A cancellation or an exit can come at any point of the function, so it proves nothing.
    is_refusal = isinstance(ended.error, Exception) and not proof.get("maybePerformed")
    return {"outcome": "failed" if is_refusal else "unknown", "result": error}


def _shown_result(result: object) -> object:
    """Nothing is ever replayed from it, so a result that cannot be stored is no fault."""
    try:
        return _plain(encode(result, max_bytes=DETAILS_BYTES))
    except Exception:
        return f"Not kept (a {type(result).__name__})"


def _plain(encoded: str) -> object:
    """The server would show the encoding's tags as the agent's own data, so each gives way to its value."""
    return json.loads(encoded, object_hook=lambda one: one["value"] if one.keys() == {TAG, "value"} else one)
