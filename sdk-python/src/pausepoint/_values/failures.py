"""Errors in the journal, in the shared form: `name`, `message`, `stack`, attributes, `$cause` and `$errors`.

`$python` holds what else it takes to raise the same error again: its classes, its `args`, and so on.
"""

from contextlib import suppress

from pausepoint._limits import VALUE_BYTES
from pausepoint._values.ambiguity import causes, context_of, members_of, message_of, never_connected, status_of
from pausepoint._values.classes import ClassFinder
from pausepoint._values.decoding import decode
from pausepoint._values.encoding import can_encode, encode
from pausepoint._values.exceptions import attributes_of, lineage_of, make_error, make_foreign_error, set_attributes
from pausepoint._values.http_parts import build_http, credentials_of, describe_http, masked
from pausepoint._values.tracebacks import traceback_of
from pausepoint._values.validation_errors import build_validation_error, describe_validation_error

_PART_BYTES = 64 * 1024
_MOST_ERRORS = 50
_NAME_LENGTH = 200
_SHARED_KEYS = ("name", "message", "stack", "cause")
_KEYS_FOR_SERVER = ("status", "syscall")
"""The server judges an error that the worker does not call ambiguous. With these, it reaches the same verdict."""
_STACK_NOTE = "It was first raised here:\n"


def encode_error(error: BaseException) -> str:
    """Never raises: what cannot be kept is left out."""
    writer = _Writer(error)
    with suppress(Exception):
        return encode(writer.store(error, ()))
    return encode(writer.essentials(error))


def decode_error(text: str) -> Exception:
    return _rebuild(decode(text, path="error"), ClassFinder())


class _Writer:
    def __init__(self, error: BaseException) -> None:
        errors = causes(error)
        self._unsent = never_connected(errors)
        self._credentials = credentials_of(errors)
        self._errors_left = _MOST_ERRORS - 1
        self._room = VALUE_BYTES // 2
        """Once it is used up, errors keep only their classes and the start of their messages."""

    def essentials(self, error: BaseException) -> dict[str, object]:
        stored: dict[str, object] = {
            "name": type(error).__name__[:_NAME_LENGTH],
            "message": self._text(message_of(error)),
        }
        with suppress(Exception):
            stored["stack"] = self._text("".join(traceback_of(error).format(chain=False)))
        if (status := status_of(error)) is not None:
            stored["status"] = status
        if id(error) in self._unsent:
            stored["syscall"] = "connect"
        return stored | {"$python": {"classes": lineage_of(error)}}

    def store(self, error: BaseException, ancestors: tuple[int, ...]) -> dict[str, object]:
        stored = self.essentials(error)
        members = members_of(error)
        attributes: dict[str, object] = {}
        http: dict[str, object] = {}
        for name, value in attributes_of(error).items():
            if name == "__notes__" and isinstance(value, list):
                value = [note for note in value if not str(note).startswith(_STACK_NOTE)]
            if (part := describe_http(value)) is not None:
                http[name] = self._without_credentials(part)
            elif self._fits(value):
                is_reserved = name in _SHARED_KEYS or name in _KEYS_FOR_SERVER or name.startswith(("$", "_"))
                (attributes if is_reserved else stored)[name] = self._without_credentials(value)
        parts = {
            "classes": lineage_of(error),
            "args": [self._argument(each) for each in (error.args[:1] if members else error.args)],
            "attributes": attributes,
            "http": http,
            "validation": describe_validation_error(error, self._fits),
        }
        stored["$python"] = {key: part for key, part in parts.items() if part}

        ancestors = (*ancestors, id(error))
        if members:
            stored["$errors"] = [inner for each in members if (inner := self._inner(each, ancestors))]
        for key, wrapped in (("$cause", error.__cause__), ("$context", context_of(error))):
            if inner := self._inner(wrapped, ancestors):
                stored[key] = inner
        return stored

    def _inner(self, error: BaseException | None, ancestors: tuple[int, ...]) -> dict[str, object] | None:
        if error is None or id(error) in ancestors or self._errors_left == 0:
            return None
        self._errors_left -= 1
        return self.store(error, ancestors)

    def _argument(self, value: object) -> object:
        if isinstance(value, BaseException):
            return self._text(message_of(value))
        if self._fits(value):
            return self._without_credentials(value)
        # An unknown object's `repr` might show a credential.
        return self._text(value) if isinstance(value, str) else f"<{type(value).__name__}>"

    def _without_credentials(self, value: object) -> object:
        """The value must be one that can be encoded, so that the walk through it ends."""
        if type(value) is dict:
            return {key: self._without_credentials(item) for key, item in value.items()}
        if type(value) is list:
            return [self._without_credentials(item) for item in value]
        return masked(value, self._credentials) if isinstance(value, str) else value

    def _text(self, text: str) -> str:
        length = _PART_BYTES if self._room > 0 else _NAME_LENGTH
        kept = str(self._without_credentials(text))[:length]
        self._room -= len(encode(kept).encode())
        return kept

    def _fits(self, value: object) -> bool:
        if not can_encode(value, min(_PART_BYTES, self._room)):
            return False
        self._room -= len(encode(value).encode())
        return True


def _rebuild(stored: object, classes: ClassFinder) -> Exception:
    if not isinstance(stored, dict):
        stored = {"message": stored}
    name, message = str(stored.get("name", "Error"))[:_NAME_LENGTH], str(stored.get("message", ""))
    attributes = {key: value for key, value in stored.items() if key not in _SHARED_KEYS and not key.startswith("$")}
    members = [_rebuild(each, classes) for each in _list(stored.get("$errors"))]
    if isinstance(python := stored.get("$python"), dict):
        attributes = {key: value for key, value in attributes.items() if key not in _KEYS_FOR_SERVER}
        attributes |= _dict(python.get("attributes"))
        for key, part in _dict(python.get("http")).items():
            with suppress(Exception):
                attributes[key] = build_http(part)
        lineage, args = [str(each) for each in _list(python.get("classes"))], _list(python.get("args"))
        error = build_validation_error(python.get("validation")) or make_error(
            lineage, name, message, args=args, attributes=attributes, members=members, classes=classes
        )
    else:
        error = make_foreign_error(name, message, attributes | ({"errors": members} if members else {}))

    if stored.get("$context"):
        BaseException.__setattr__(error, "__context__", _rebuild(stored["$context"], classes))
    if stored.get("$cause"):
        BaseException.__setattr__(error, "__cause__", _rebuild(stored["$cause"], classes))
    if isinstance(stack := stored.get("stack"), str) and "\n" in stack.strip():
        set_attributes(error, {"__notes__": [*_list(attributes.get("__notes__")), _STACK_NOTE + stack.rstrip()]})
    return error


def _list(value: object) -> list[object]:
    return value if isinstance(value, list) else []


def _dict(value: object) -> dict[str, object]:
    return value if isinstance(value, dict) else {}
