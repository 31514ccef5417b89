"""Version 1 of the agent in invoices.py, on worker.py. It needs only the standard library.

Run it to finish a run that version 1 left half-way through an invoice, which version 2 cannot take over.

    PAUSEPOINT_URL=… PAUSEPOINT_TOKEN=… python3 examples/python/invoices_v1.py sent.txt
    pausepoint start invoices --data '{"count": 20}'

Set PAUSEPOINT_PROJECT to name the project that it must work in.
"""

import os
import signal
import sys
import time

from worker import Done, Refused, Worker


class Invoices:
    name = "invoices"
    version = 1

    def __init__(self, ledger_path):
        self.ledger_path = ledger_path
        self.drill_input = {"count": 3}

    def init(self, given):
        return {"count": given["count"], "seconds": given.get("seconds", 0.4), "sent": 0, "cents": 0}

    def step(self, state, ctx):
        if state["sent"] == state["count"]:
            return Done({"cents": state["cents"]})
        number = state["sent"] + 1

        def price():
            time.sleep(state["seconds"])  # Stands in for a model.
            return 100 * number

        def send(idempotency_key):
            with open(self.ledger_path, "a", encoding="utf-8") as ledger:
                ledger.write(f"{ctx.run_id} {number} {idempotency_key}\n")
            time.sleep(state["seconds"])

        cents = ctx.call("price", price)
        ctx.effect("send", send)
        ctx.sleep("rest", 0.05)
        return {**state, "sent": number, "cents": state["cents"] + cents}


if __name__ == "__main__":
    if len(sys.argv) != 2 or not os.environ.get("PAUSEPOINT_URL") or not os.environ.get("PAUSEPOINT_TOKEN"):
        sys.exit(__doc__)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        url, token = os.environ["PAUSEPOINT_URL"], os.environ["PAUSEPOINT_TOKEN"]
        Worker(url, token, Invoices(sys.argv[1]), project=os.environ.get("PAUSEPOINT_PROJECT")).run()
    except Refused as error:
        sys.exit(str(error))
