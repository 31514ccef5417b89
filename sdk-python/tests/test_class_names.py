"""The names under which classes are stored, and how another process finds them."""

import json
import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pausepoint
from pausepoint import Happened, Message, NotAChildError, Retry, Usage, agent, call
from pausepoint._client.answers import Doubt
from pausepoint._values import decode, decode_error, encode, encode_error

SHOP = """
import sys
from dataclasses import dataclass
from pausepoint._values import decode, decode_error, encode, encode_error

@dataclass
class Order:
    id: str

class Declined(Exception): ...

def write():
    return [encode(Order("A-1")), encode_error(Declined())]

def check(order, error):
    assert (type(decode(order)), type(decode_error(error))) == (Order, Declined)

if __name__ == "__main__":
    check(*sys.argv[1:])
    own = write()
    import shop
    check(*own)
    shop.check(*shop.write())
    print(*own, sep="\\n")
"""


def test_a_script_and_its_importer_read_each_others_classes(tmp_path, monkeypatch):
    (tmp_path / "shop.py").write_text(SHOP)
    monkeypatch.syspath_prepend(tmp_path)
    shop = __import__("shop")
    try:
        env = {**os.environ, "PYTHONPATH": str(Path(pausepoint.__file__).parents[1])}
        written = subprocess.check_output([sys.executable, shop.__file__, *shop.write()], env=env, text=True)
        shop.check(*written.splitlines())
    finally:
        del sys.modules["shop"]


def test_the_sdks_classes_are_stored_under_its_public_name():
    for value in (Usage(), Happened(), Message("m", 1), Doubt("leak", "r", "")):
        assert json.loads(encode(value))["$class"] == f"python:pausepoint:{type(value).__name__}"
        assert decode(encode(value)) == value
    stored = encode_error(NotAChildError("No", run_id=None))
    assert json.loads(stored)["$python"]["classes"] == ["pausepoint:NotAChildError", "pausepoint:PausepointError"]
    assert type(decode_error(stored)) is NotAChildError


@dataclass
class Line:
    cents: int


@dataclass
class Basket:
    lines: list[Line]


async def test_a_class_that_has_moved_is_found_in_the_annotation(api, work, agent_name, monkeypatch):
    @call
    def load() -> Basket | None:
        return Basket([Line(5)])

    for cls in (Line, Basket):
        monkeypatch.setattr(cls, "__module__", "a_module_that_has_gone")
    await work(agent(agent_name, retry=Retry(attempts=1))(lambda: load() == Basket([Line(5)])))
    assert (await api.async_until(api.start(agent_name), "completed"))["result"] is True


def test_a_class_that_cannot_be_found_is_logged_once(caplog):
    for _ in range(2):
        assert decode('{"$class":"python:lost:Parcel","id":1}') == {"id": 1}
    [message] = caplog.messages
    assert "'lost:Parcel' is not defined" in message
