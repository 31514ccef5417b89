"""Sends invoices. Each is a line added to a file, so that a repeat would show.

    PAUSEPOINT_URL=… PAUSEPOINT_TOKEN=… python3 examples/python/invoices.py sent.txt
    pausepoint start invoices --data '{"count": 20}'

Set PAUSEPOINT_PROJECT to name the project that it must work in.
"""

import asyncio
import os
import sys
import time
from pathlib import Path

HERE = Path(__file__).resolve().parent
# If the SDK is not installed, the copy that comes with these examples will do.
sys.path.append(str(HERE.parent.parent / "sdk-python" / "src"))
try:
    from pausepoint import PausepointError, Retry, SyncContext, Worker, agent, call, current_effect, effect
except (ImportError, SyntaxError, TypeError) as error:
    sys.exit(
        f"This example needs the Python SDK, and so Python 3.10 or later with httpx ({error}). See docs/python.md.\n"
        f"{HERE / 'invoices_v1.py'} takes the same arguments, and needs only the standard library."
    )


@call
def price(number: int, seconds: float) -> int:
    time.sleep(seconds)  # Stands in for a model.
    return 100 * number


@effect
def send(run_id: str, number: int, seconds: float) -> None:
    with open(sys.argv[1], "a", encoding="utf-8") as ledger:
        ledger.write(f"{run_id} {number} {current_effect().idempotency_key}\n")
    time.sleep(seconds)


# Version 1 is invoices_v1.py, whose state serves as this one's input. Its operations have other keys, so it is not in
# `replays`, and a run that stopped just after an invoice was sent waits for a worker of that version.
@agent(version=2, migrate={2: lambda state: state}, drill_input={"count": 3}, retry=Retry(backoff=0.5))
def invoices(batch: dict, ctx: SyncContext) -> object:
    sent, cents, seconds = batch.get("sent", 0), batch.get("cents", 0), batch.get("seconds", 0.4)
    if sent == batch["count"]:
        return {"cents": cents}
    cents += price(sent + 1, seconds)
    send(ctx.run_id, sent + 1, seconds)
    ctx.sleep(0.05)
    return ctx.continue_with({**batch, "sent": sent + 1, "cents": cents})


if __name__ == "__main__":
    if len(sys.argv) != 2 or not os.environ.get("PAUSEPOINT_URL") or not os.environ.get("PAUSEPOINT_TOKEN"):
        sys.exit(__doc__)
    try:
        asyncio.run(Worker([invoices], concurrency=20).run())
    except PausepointError as error:
        sys.exit(str(error))
