import json
import sys
from collections import defaultdict, deque
from dataclasses import InitVar, dataclass, field, make_dataclass
from datetime import date, datetime, time, timedelta, timezone
from decimal import Decimal
from enum import Enum, Flag
from functools import cached_property
from pathlib import Path
from types import SimpleNamespace
from typing import NamedTuple, TypedDict
from uuid import UUID
from zoneinfo import ZoneInfo

import pytest
from pydantic import BaseModel, ConfigDict, Field, HttpUrl, RootModel, field_validator

from pausepoint import PausepointError
from pausepoint._limits import DETAILS_BYTES, NESTING
from pausepoint._values import convert, decode, details_of, encode, fingerprint, from_json, revalidate, to_json

EXAMPLES = json.loads((Path(__file__).parents[2] / "sdk/src/protocol/codec/examples.json").read_text())
DUE = datetime(2027, 1, 31, 9, tzinfo=timezone.utc)


class Size(Enum):
    SMALL = "s"


class Access(Flag):
    READ = 1
    WRITE = 2


class Point(NamedTuple):
    x: int
    y: float


@dataclass(frozen=True, slots=True)
class Order:
    price: Decimal
    due: datetime | None = None
    sizes: list[Size] = field(default_factory=list)


class Customer(BaseModel):
    model_config = ConfigDict(extra="allow")
    name: str = Field(alias="fullName")
    site: HttpUrl | None = None
    _visits: int = 0

    @field_validator("name")
    @classmethod
    def titled(cls, name):
        if name == "hunter2":
            raise ValueError(f"{name} is no name")
        return f"Dr {name}"


FROM_PYTHON = {
    "dataclass": Order(Decimal("1.50"), DUE, [Size.SMALL]),
    "tuple": (1, "a"),
    "bytes": b"hi",
    "set": {1, 2},
    "keys": {1: None},
    "numbers": [2**64, -0.0, float("nan"), 0.5],
    "text": "é\0\ud800",
    "marker": {"$class": "python:tuple", "value": []},
    "tag": {"$pausepoint": "Date"},
}
FROM_TYPESCRIPT = {
    "undefined": None,
    "buffers": [b"hi", b"hi"],
    "dates": [DUE, None, "+275760-09-13T00:00:00.000Z"],
    "unhashable": [[{"a": 1}], [([1], 2)], [1, True]],
    "marker": {"$class": "com.shop.Order"},
}


@pytest.mark.parametrize("name", FROM_PYTHON)
def test_writes_the_shared_examples(name):
    stored = EXAMPLES["python"][name]
    assert json.loads(encode(FROM_PYTHON[name]).encode()) == stored
    assert repr(from_json(stored)) == repr(FROM_PYTHON[name])


@pytest.mark.parametrize("name", FROM_TYPESCRIPT)
def test_reads_the_shared_examples(name):
    assert from_json(EXAMPLES["typescript"][name]) == FROM_TYPESCRIPT[name]


def test_values_come_back_exactly():
    values = [
        *(1.0, 1, True, Point(1, 2.0), Access.READ | Access.WRITE, frozenset({(1, 2)}), {(1, 2): "a"}, deque([1], 3)),
        *(date(2027, 1, 2), time(1, 2, 3, 4), timedelta(-1, 2, 3), UUID(int=7), Path("a/b"), bytearray(b"a")),
        datetime(2027, 1, 2, 3, 4, 5, 6),
        datetime(2027, 1, 2, 3, 4, 5, 6, timezone(timedelta(hours=-2))),
        datetime(2026, 10, 25, 2, 30, tzinfo=ZoneInfo("Europe/Paris"), fold=1),
    ]
    assert repr(decode(encode(values))) == repr(values)
    assert decode(encode(10**5000)) - 10**5000 == 0


def test_a_defaultdict_keeps_a_factory_that_is_a_standard_class():
    values = [defaultdict(list, a=[1]), defaultdict(Decimal, {1: Decimal(2)}), SimpleNamespace(a=(1,))]
    assert repr(decode(encode(values))) == repr(values)
    assert repr(decode(encode(defaultdict(lambda: 1, a=2)))) == "defaultdict(None, {'a': 2})"
    assert from_json({"$class": "python:defaultdict", "value": {}, "factory": "input"}).default_factory is None
    assert convert(defaultdict(list, a=[1]), dict[str, list[int]])["b"] == []


def test_an_attribute_may_hide_a_default_of_its_class_but_no_method():
    @dataclass
    class Quote:
        rate: InitVar[int] = 1

        def __post_init__(self, rate):
            self.rate = rate

        @cached_property
        def lock(self):
            return object()

    quote = Quote(7)
    assert quote.lock
    assert vars(from_json({**to_json(quote), "lock": 1, "__post_init__": 1})) == {"rate": 7}


def test_models_come_back_without_being_validated_again():
    from openai.types.chat import ChatCompletion

    customer = Customer(fullName="Ada", tier=(1, 2))
    customer._visits = 3
    completion = ChatCompletion.construct(id="c", choices=[{"message": {"role": "assistant", "content": "hi"}}], new=1)
    for model in (customer, Customer(fullName="Al", site="http://a.test"), RootModel[list[int]]([1]), completion):
        back = decode(encode(model))
        assert back == model
        assert back.model_dump(exclude_unset=True) == model.model_dump(exclude_unset=True)


@pytest.mark.parametrize("attempt", [1, 2])
def test_a_class_inside_a_function_is_found_and_is_not_initialised_again(attempt):
    @dataclass
    class Local:
        count: int

        def __post_init__(self):
            self.count += 1
            self.added = attempt

    back = decode(encode(Local(1)))
    assert (type(back), back.count, back.added) == (Local, 2, attempt)


@pytest.mark.parametrize("name", ["this:Zen", "io:StringIO", "builtins:print", "gone:Order"])
def test_any_other_class_reads_as_a_dict(name):
    assert from_json({"$class": f"python:{name}", "a": 1}) == {"a": 1}
    assert "this" not in sys.modules


def nested(levels):
    return [nested(levels - 1)] if levels else 1


def test_refusals():
    cycle, unfolding = {"list": []}, [1]
    cycle["list"].append(cycle)
    for _ in range(100):
        unfolding = [unfolding, unfolding]
    for value, code, message in [
        ({"a b": [object()]}, "unsupported_value", 'state["a b"][0] is an object'),
        (cycle, "unsupported_value", "state.list[0] is a circular reference"),
        (unfolding, "too_large", "state is larger than the limit of 1 KiB"),
        ("é" * 512, "too_large", "state is larger"),
        (nested(NESTING + 1), "too_deep", "state[0]"),
    ]:
        with pytest.raises(PausepointError) as raised:
            encode(value, path="state", max_bytes=1024)
        assert (raised.value.code, str(raised.value)[: len(message)]) == (code, message)
    assert from_json(to_json(nested(NESTING))) == nested(NESTING)


@pytest.mark.parametrize(
    "text", ["{", "NaN", '{"$pausepoint":"RegExp"}', '{"$pausepoint":"Buffer","value":"a"}', '{"$class":"python:UUID"}']
)
def test_malformed_text(text):
    with pytest.raises(PausepointError) as raised:
        decode(text)
    assert raised.value.code == "malformed"


def test_an_input_takes_the_shape_of_its_annotation():
    given = {"1": [{"price": 1.1, "due": "2027-01-31T09:00:00.0Z", "sizes": ["s"]}, None]}
    assert convert(given, dict[int, list[Order | None]]) == {1: [Order(Decimal("1.1"), DUE, [Size.SMALL]), None]}
    assert repr(convert([1, 2], Point)) == "Point(x=1, y=2.0)"
    assert convert({"fullName": "Ada"}, Customer).name == "Dr Ada"
    assert convert(given, object) is convert(given, "Unknown") is given


@pytest.mark.parametrize(
    ("value", "annotation", "path"),
    [
        ([{"price": "hunter2"}], list[Order], r"input\[0\].price"),
        ({"price": 1, "sizes": ["hunter2"]}, Order, r"input.sizes\[0\]"),
        ({"fullName": "hunter2"}, Customer, "input.fullName"),
        ({"price": 1, "sise": "hunter2"}, Order, "input.sise"),
        ({}, Order, "input.price"),
    ],
)
def test_a_misfit_names_its_path_and_not_its_value(value, annotation, path):
    with pytest.raises(PausepointError, match=f"^{path} ") as raised:
        convert(value, annotation)
    assert "hunter2" not in str(raised.value)
    assert raised.value.__context__ is None


class Appeal(BaseModel):
    model_config = ConfigDict(from_attributes=True)
    defined_later: "Approve"


class Approve(BaseModel):
    cents: int = Field(gt=0)
    note: str = None
    _is_checked: bool = False


class Reject(Approve):
    pass


class Review(TypedDict):
    verdicts: list[Approve]


class Case(BaseModel):
    verdicts: dict[str, Approve]
    anything: object = None


def named(cls, **fields):
    return from_json({"$class": f"python:{__name__}:{cls.__name__}", **fields})


def test_revalidating_keeps_classes_and_runs_none_that_the_annotation_lacks():
    verdict, stranger = named(Reject, cents="5", **{"$private": {"_is_checked": True}}), named(Order, price="x")
    case = revalidate(named(Case, verdicts={"a": verdict}, anything=stranger), Case)
    assert case == Case(verdicts={"a": Reject(cents=5)}, anything=stranger)
    for value in (Order(Decimal(1)), Point(1, 2.0), RootModel[list[int]]([1])):
        assert revalidate(value, type(value)) == value


@pytest.mark.parametrize(
    ("value", "annotation", "path"),
    [
        (named(Order, price="hunter2"), Order | None, "input.price"),
        (named(Point, x="hunter2", y=1), Point, "input.x"),
        ({"verdicts": [named(Reject, cents=-1)]}, Review, "input.verdicts[0].cents"),
        ({"verdicts": {"a": named(Approve, cents=-1)}}, Case, "input.verdicts.a.cents"),
        (named(Approve, **{"$unset": ["cents"]}), Approve, "input.cents"),
        (named(Approve, cents=-1, **{"$unset": ["cents"]}), Approve, "input.cents"),
        ({"defined_later": named(Approve, cents=-1)}, Appeal, "input.defined_later.cents"),
        (SimpleNamespace(defined_later=named(Approve, cents=-1)), Appeal, "input"),
        (named(Order, price=1), Approve, "input"),
    ],
)
def test_naming_a_class_skips_no_validation(value, annotation, path):
    with pytest.raises(PausepointError) as raised:
        convert(revalidate(value, annotation), annotation)
    assert str(raised.value).split()[0] == path


def test_the_fingerprint_never_changes():
    arguments = {
        "z": {"b", "c", "a"},
        "order": Order(Decimal("1.50"), DUE, [Size.SMALL]),
        "by": {2: b"hi", 1: (1.0, "é", Access.WRITE, timedelta(1), Point(1, 2))},
        "who": Customer(fullName="Ada"),
    }
    assert fingerprint(arguments) == (
        '{"by":{"$pausepoint":"Map","value":[[1,[1.0,"\\u00e9",2,"1 day, 0:00:00",{"$class":"Point","x":1,"y":2}]],'
        '[2,{"$pausepoint":"Uint8Array","value":"aGk="}]]},'
        '"order":{"$class":"Order","due":"2027-01-31T09:00:00+00:00","price":"1.50","sizes":["s"]},'
        '"who":{"$class":"Customer","name":"Dr Ada"},"z":{"$pausepoint":"Set","value":["a","b","c"]}}'
    )
    with pytest.raises(TypeError, match=r"^arguments.then is a function.*`identity`"):
        fingerprint({"then": nested})


def test_records_with_equal_fields_are_told_apart_by_their_class():
    buy, sell = (make_dataclass(name, ["shares"])(5) for name in ("Buy", "Sell"))
    assert fingerprint(buy) != fingerprint(sell)
    assert decode(details_of({"trade": sell})) == {"trade": {"$class": "Sell", "shares": 5}}
    # Another process may know a generic model only without its parameters.
    assert fingerprint(RootModel[int](1)) == fingerprint(RootModel(1))


def test_details_are_cut_field_by_field():
    first, second = (details_of({"mail": {"key": "k", "body": "é" * DETAILS_BYTES + end}}) for end in "ab")
    assert first != second
    assert decode(first)["mail"] == {"key": "k", "body": "é" * 2000 + "…"}
    assert len(details_of({str(n): n for n in range(10_000)})) < DETAILS_BYTES
