"""A Pausepoint worker in Python's standard library, following docs/protocol.md.

The Python SDK replaces it: see docs/python.md, and invoices.py for an example. This file stays for the programs that
import it, and gains nothing new.

Each run has a thread, and its step does one thing at a time. Values are plain JSON.
Left out: messages, children, leases, reconcile, migrations and deltas.
"""

import http.client
import itertools
import json
import socket
import sys
import threading
import time
import urllib.error
import urllib.request
import uuid

PROTOCOL = 1
ATTEMPTS_A_STEP = 3
NETWORK_ERRORS = (OSError, http.client.HTTPException)


def encode(value):
    return json.dumps(value, allow_nan=False, separators=(",", ":"))


def ms_since(moment):
    return (time.monotonic() - moment) * 1000


def in_background(function, *args):
    threading.Thread(target=function, args=args, daemon=True).start()


def outcome_of(function, *args):
    try:
        return {"value": encode(function(*args))}
    except Exception as error:
        return {"error": encode({"name": type(error).__name__, "message": str(error)})}


class Refused(Exception):
    """The server answered with a 4xx, so asking again will not help."""


class OperationFailed(Exception):
    """What a step sees when a call or an effect has failed, the first time and on replay alike."""

    def __init__(self, key, error):
        super().__init__(error["message"])
        self.key, self.name = key, error["name"]


class Leave(BaseException):
    """Unwinds a step, past any `except Exception`. `item` gives the run back, unless the server has taken it."""

    def __init__(self, item=None):
        self.item = item


class Done:
    def __init__(self, result):
        self.result = result


class Server:
    def __init__(self, url, token, project=None):
        self.base = url.rstrip("/") + "/api/v1"
        self.headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
        if project:
            self.headers["Pausepoint-Project"] = project
        self.needs_projects = bool(project) and project != "default"
        if self.needs_projects:
            # A server of version 0.1.0 would ignore the header, and hand out its own runs. This makes it refuse.
            self.headers["Authorization"] = f"Bearer {project}~{token}"

    def open(self, path, body=None, timeout=15):
        data = None if body is None else encode(body).encode()
        try:
            return urllib.request.urlopen(urllib.request.Request(self.base + path, data, self.headers), timeout=timeout)
        except urllib.error.HTTPError as error:
            if error.code >= 500 or error.code in (408, 429):
                raise
            if error.code == 401 and self.needs_projects and "Pausepoint-Project" not in error.headers:
                raise Refused(f"{self.base} has no projects, or a proxy drops the header Pausepoint-Project.") from None
            raise Refused(f"{path}: {error.code} {error.read().decode(errors='replace')}") from None

    def ask(self, path, body=None):
        """Any request of the protocol may be sent twice, so this tries until it has an answer."""
        for failures in itertools.count():
            try:
                with self.open(path, body) as response:
                    return json.load(response)
            except NETWORK_ERRORS as error:
                print(f"{path}: {error}", file=sys.stderr)
                time.sleep(min(2, 0.1 * (failures + 1)))


class Execution:
    """One run under one epoch. A step gets it as `ctx`, and uses `call`, `effect`, `sleep`, `run_id` and `is_drill`."""

    def __init__(self, worker, run_id, epoch):
        self.worker, self.run_id, self.ref = worker, run_id, {"runId": run_id, "epoch": epoch}
        self.next_seq = 1
        self.changed = threading.Condition()
        self.stop_cause = self.signalled_at = None
        self.revoked = False
        self.waiting_on = "untracked_code"
        self.aborted_call_ms = None
        self.journal, self.unreplayed_effects, self.keys = {}, set(), set()

    def call(self, key, function):
        """Work that may be done again. A pause abandons its thread."""
        if self.replays(key, "call"):
            return self.result_of(key)
        self.send({"type": "call_started", "key": key})
        began, ended = time.monotonic(), []

        def work():
            outcome = outcome_of(function)
            with self.changed:
                ended.append(outcome)
                self.changed.notify_all()

        in_background(work)
        self.wait(lambda: ended)
        if not ended:
            self.aborted_call_ms = ms_since(began)
            self.leave_if_stopping()
        item = {"type": "call_ended", "key": key, "outcome": ended[0], "durationMs": ms_since(began)}
        return self.settle(key, self.send(item))

    def effect(self, key, function, idempotent=False):
        """Work that changes the world: `function(idempotency_key)`. A pause waits for it."""
        if self.replays(key, "effect"):
            return self.result_of(key)
        self.require_effects_replayed()
        self.waiting_on = "effects"
        answer = self.ask_gate(
            {"type": "effect_intent", "key": key, "kind": "effect", "idempotent": idempotent, "reconcilable": False}
        )
        if answer["type"] == "held":
            self.signal("pause")
            self.leave_if_stopping()
        if answer["type"] == "admitted":
            began = time.monotonic()
            outcome = outcome_of(function, answer["idempotencyKey"])
            ending = {"operationId": answer["operationId"], "outcome": outcome, "durationMs": ms_since(began)}
            answer = self.send({"type": "effect_ended", **ending})
        self.waiting_on = "untracked_code"
        return self.settle(key, answer)

    def ask_gate(self, intent):
        """An admission that is read too late is asked for again, because the run may have another owner by then."""
        asked = time.monotonic()
        answer = self.send(intent)
        while answer["type"] == "admitted" and ms_since(asked) >= answer.get("validForMs", float("inf")):
            operation = {"operationId": answer["operationId"]}
            asked = time.monotonic()
            try:
                answer = self.send({"type": "admission_expired", **operation})
            except Leave:
                outcome = {"error": encode({"name": "NotBegun", "message": "The run was taken from its worker"})}
                self.send(
                    {"type": "effect_ended", **operation, "outcome": outcome, "notPerformed": True, "durationMs": 0}
                )
                raise
        return answer

    def sleep(self, key, seconds):
        """The server keeps the clock, and stops it during a pause."""
        if self.replays(key, "sleep"):
            return
        answer = self.send({"type": "wait", "key": key, "kind": "sleep", "timeoutMs": seconds * 1000})
        if answer["type"] == "pending":
            self.wait(lambda: False, answer["remainingMs"] / 1000)
            self.leave_if_stopping()
            self.send({"type": "wait_elapsed", "key": key})
            self.leave_if_stopping()

    def replays(self, key, kind):
        self.leave_if_stopping()
        if key in self.keys:
            raise ValueError(f'The key "{key}" is used twice in one step')
        self.keys.add(key)
        self.unreplayed_effects.discard(key)
        if key in self.journal and self.journal[key]["kind"] != kind:
            self.block("journal_mismatch", f'The journal has "{key}" as a {self.journal[key]["kind"]}, not a {kind}.')
        return key in self.journal

    def settle(self, key, answer):
        self.journal[key] = answer
        self.leave_if_stopping()
        return self.result_of(key)

    def result_of(self, key):
        outcome = self.journal[key]["outcome"]
        if "error" in outcome:
            raise OperationFailed(key, json.loads(outcome["error"]))
        return json.loads(outcome["value"])

    def require_effects_replayed(self):
        if self.unreplayed_effects:
            self.block("journal_mismatch", f"The step no longer asks for {', '.join(sorted(self.unreplayed_effects))}.")

    def block(self, code, message):
        raise Leave({"type": "blocked", "code": code, "message": message})

    def send(self, item):
        """Commits one item, and gives its answer."""
        batch = {"runs": [{**self.ref, "firstSeq": self.next_seq, "items": [item]}], "notes": []}
        if self.stop_cause:
            batch["urgent"] = True
        while True:
            [run] = self.worker.server.ask(f"{self.worker.path}/batch", batch)["runs"]
            [answer] = run["answers"]
            if run["pause"]:
                self.signal("pause")
            if answer["type"] != "retry":
                break
            time.sleep(1)
        self.next_seq += 1
        if answer["type"] in ("revoked", "refused"):
            raise Leave()
        return answer

    def signal(self, cause):
        with self.changed:
            if self.stop_cause:
                return
            self.stop_cause, self.signalled_at = cause, time.monotonic()
            self.changed.notify_all()
        note = {"type": "draining", **self.ref, "waitingOn": self.waiting_on, "sinceSignalMs": 0}
        in_background(self.worker.server.ask, f"{self.worker.path}/batch", {"runs": [], "notes": [note]})

    def revoke(self):
        with self.changed:
            self.revoked = True
            self.changed.notify_all()

    def wait(self, condition, seconds=None):
        with self.changed:
            self.changed.wait_for(lambda: condition() or self.stop_cause or self.revoked, seconds)

    def leave_if_stopping(self):
        with self.changed:
            if self.revoked:
                raise Leave()
            if self.stop_cause:
                drain_ms = ms_since(self.signalled_at)
                calls = {
                    "abortedCalls": int(self.aborted_call_ms is not None),
                    "abortedCallMs": self.aborted_call_ms or 0,
                }
                raise Leave(
                    {
                        "type": "stopped",
                        "cause": self.stop_cause,
                        "sinceSignalMs": drain_ms,
                        "drainMs": drain_ms,
                        **calls,
                    }
                )

    def execute(self, assignment):
        """Takes steps until the run ends or must stop, and gives it back."""
        try:
            try:
                ending = self.take_steps(assignment)
            except Leave as leave:
                ending = leave.item
            if ending:
                self.send(ending)
        except Leave:
            pass

    def take_steps(self, assignment):
        agent, origin, failures = self.worker.agent, assignment["from"], assignment["failures"]
        self.is_drill = assignment["isDrill"]
        self.journal = {each["key"]: each for each in assignment["journal"]}
        self.unreplayed_effects = {
            each["key"] for each in assignment["journal"] + assignment["unknownEffects"] if each["kind"] == "effect"
        }
        state = origin.get("state")
        if state is not None and (problem := self.worker.why_unloadable(origin)):
            self.block("checkpoint_invalid", problem)
        while True:
            self.leave_if_stopping()
            try:
                end = agent.init(json.loads(origin["input"])) if state is None else agent.step(json.loads(state), self)
                encoded = encode(end.result if isinstance(end, Done) else end)
            except Exception as error:
                return failure_item(error, failures)
            self.require_effects_replayed()
            if isinstance(end, Done):
                return {"type": "done", "result": encoded}
            cause = "init" if state is None else "step"
            self.send({"type": "checkpoint", "cause": cause, "state": encoded, "version": agent.version})
            state, failures, self.journal, self.keys = encoded, 0, {}, set()


def failure_item(error, earlier_failures):
    escaped, cause = [], error
    while cause:
        if isinstance(cause, OperationFailed):
            escaped.append(cause.key)
        cause = cause.__cause__ or cause.__context__
    name = error.name if isinstance(error, OperationFailed) else type(error).__name__
    item = {"type": "step_failed", "error": {"name": name, "message": str(error)}, "escapedKeys": escaped}
    if earlier_failures + 1 < ATTEMPTS_A_STEP:
        item["retryInMs"] = 500 * 2**earlier_failures
    return item


class Worker:
    """Runs one agent: an object with `name`, `version`, `drill_input`, `init(input)` and `step(state, ctx)`."""

    def __init__(self, url, token, agent, concurrency=20, project=None):
        self.server, self.agent, self.concurrency = Server(url, token, project), agent, concurrency
        self.id = str(uuid.uuid4())
        self.path = f"/workers/{self.id}"
        self.attempts = itertools.count(1)
        self.executions = {}
        self.accepting = True
        self.must_register = threading.Event()
        self.heartbeat_seconds = None

    def run(self):
        """Stays connected until Ctrl-C, then hands its runs back."""
        self.register()
        in_background(self.send_heartbeats)
        in_background(self.stay_connected)
        try:
            threading.Event().wait()
        except KeyboardInterrupt:
            self.accepting = False
            self.server.ask(f"{self.path}/heartbeat", {"accepting": False})
            while self.executions:
                self.hand_over()
                time.sleep(0.05)
            self.server.ask(f"{self.path}/leave", {})

    def register(self):
        agent = self.agent
        declaration = {"name": agent.name, "version": agent.version, "drillInput": encode(agent.drill_input)}
        registration = {
            "protocol": PROTOCOL,
            "workerId": self.id,
            "attempt": next(self.attempts),
            "name": f"{socket.gethostname()} (Python)",
            "concurrency": self.concurrency,
            "accepting": self.accepting,
            "agents": [{**declaration, "migratesFrom": [], "replays": [], "secrets": [], "settings": {}}],
            "runs": [execution.ref for execution in list(self.executions.values())],
        }
        connection = self.server.ask("/workers", registration)
        self.connection_id, self.heartbeat_seconds = connection["connectionId"], connection["heartbeatMs"] / 1000

    def send_heartbeats(self):
        while True:
            time.sleep(self.heartbeat_seconds)
            try:
                if not self.server.ask(f"{self.path}/heartbeat", {"accepting": self.accepting})["registered"]:
                    self.must_register.set()
            except Refused as error:
                print(error, file=sys.stderr)

    def stay_connected(self):
        is_registered = True
        while True:
            try:
                if not is_registered:
                    self.must_register.clear()
                    self.register()
                self.follow_stream()
            except (Refused, *NETWORK_ERRORS) as error:
                print(f"stream: {error}", file=sys.stderr)
            is_registered = False
            time.sleep(0.5)

    def follow_stream(self):
        path = f"{self.path}/stream?connectionId={self.connection_id}"
        with self.server.open(path, timeout=3 * self.heartbeat_seconds) as stream:
            for line in stream:
                if self.must_register.is_set() or not line.endswith(b"\n"):
                    return
                if line.startswith(b"data:"):
                    self.handle(json.loads(line[5:]))

    def handle(self, message):
        kind, execution = message["type"], self.executions.get((message.get("runId"), message.get("epoch")))
        if kind == "assign":
            self.begin(message["assignment"], lambda: message["assignment"])
        elif kind == "fetch":
            self.begin(
                message, lambda: self.server.ask(f"{self.path}/runs/{message['runId']}?epoch={message['epoch']}")
            )
        elif kind == "pause" and execution:
            execution.signal("pause")
        elif kind == "revoke" and execution:
            execution.revoke()
        elif kind == "drain":
            self.hand_over()
        elif kind == "restore_checks":
            in_background(self.answer_dry_resumes, message["checkIds"])

    def begin(self, ref, load):
        key = (ref["runId"], ref["epoch"])
        for (run_id, epoch), other in list(self.executions.items()):
            if run_id == ref["runId"] and epoch >= ref["epoch"]:
                return
            if run_id == ref["runId"]:
                other.revoke()
        execution = self.executions[key] = Execution(self, *key)

        def work():
            has_ended = False
            try:
                execution.execute(load())
                has_ended = True
            finally:
                del self.executions[key]
                if not has_ended:
                    # Registering without the run tells the server that it is no longer here.
                    self.must_register.set()

        in_background(work)

    def hand_over(self):
        for execution in list(self.executions.values()):
            execution.signal("handover")

    def why_unloadable(self, stored):
        if stored["version"] != self.agent.version:
            return f"This worker has no migration from version {stored['version']}."
        try:
            json.loads(stored["state"])
        except ValueError as error:
            return f"The state is not JSON: {error}"
        return None

    def answer_dry_resumes(self, check_ids):
        for check_id in check_ids:
            path = f"{self.path}/restore-checks/{check_id}"
            try:
                problem = self.why_unloadable(self.server.ask(path))
                self.server.ask(path, {"loaded": False, "message": problem} if problem else {"loaded": True})
            except Refused:
                continue
