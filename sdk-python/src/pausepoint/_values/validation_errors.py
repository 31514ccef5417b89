"""Pydantic's ValidationError, which keeps its state in compiled code and has its own way to be made."""

from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING, cast

from pausepoint._values.classes import loaded
from pausepoint._values.format import untyped

if TYPE_CHECKING:
    from pydantic_core import InitErrorDetails, ValidationError

_CLASS = "pydantic_core:ValidationError"
_MOST_PROBLEMS = 100


def describe_validation_error(error: BaseException, fits: Callable[[object], bool]) -> dict[str, object] | None:
    if type(error) is not loaded(_CLASS):
        return None
    invalid = cast("ValidationError", error)
    # A model that sets `hide_input_in_errors` does so because its input is confidential.
    hides_input = "input_value=" not in str(invalid)
    problems = [
        {
            "type": problem["type"],
            "loc": list(problem["loc"]),
            "msg": problem["msg"],
            "input": problem["input"] if not hides_input and fits(problem["input"]) else None,
            "ctx": {name: value if fits(value) else str(value) for name, value in problem.get("ctx", {}).items()},
        }
        for problem in invalid.errors()[:_MOST_PROBLEMS]
    ]
    return {"title": invalid.title, "problems": problems, "hidesInput": hides_input}


def build_validation_error(stored: object) -> Exception | None:
    if not isinstance(stored, dict) or (found := loaded(_CLASS)) is None:
        return None
    cls = cast("type[ValidationError]", found)
    with suppress(Exception):
        problems = [_problem(cls, each) for each in stored["problems"]]
        error = cls.from_exception_data(stored["title"], problems, hide_input=stored["hidesInput"])
        # Validation raises it with none, while this way of making it leaves its own arguments there.
        error.args = ()
        return error
    return None


def _problem(cls: "type[ValidationError]", stored: dict[str, object]) -> "InitErrorDetails":
    problem = stored | {"loc": untyped(tuple)(stored["loc"])}
    with suppress(Exception):
        known = cast("InitErrorDetails", problem)
        if cls.from_exception_data("", [known]).errors()[0]["msg"] == stored["msg"]:
            return known
    custom = untyped(loaded("pydantic_core:PydanticCustomError"))(stored["type"], stored["msg"], stored["ctx"] or None)
    return cast("InitErrorDetails", problem | {"type": custom})
