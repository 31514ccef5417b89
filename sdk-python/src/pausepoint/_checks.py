"""Checks of arguments, which fail where the mistake is made."""

import re

from pausepoint._limits import KEY_LENGTH


def check_agent_name(name: object) -> str:
    if not isinstance(name, str) or not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9._-]{0,99}", name):
        raise ValueError(
            "An agent's name must be at most 100 letters, digits, dots, dashes or underscores, "
            f"beginning with a letter or a digit, not {name!r}"
        )
    return name


def check_text(what: str, text: object) -> str:
    # The server counts UTF-16 units.
    is_storable = isinstance(text, str) and not re.search("[\0\ud800-\udfff]", text)
    if not isinstance(text, str) or not is_storable or not 0 < len(text.encode("utf-16-le")) // 2 <= KEY_LENGTH:
        raise ValueError(f"{what} must be text of 1 to {KEY_LENGTH} characters, not {text!r}")
    return text


def check_integer(what: str, number: object, least: int, most: int = 2**31 - 1) -> int:
    if isinstance(number, bool) or not isinstance(number, int) or not least <= number <= most:
        raise ValueError(f"{what} must be a whole number from {least} to {most}, not {number!r}")
    return number
