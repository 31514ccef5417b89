import re

from .server import CHECKOUT


def examples_of(page):
    return re.findall(r"^```python\n(.*?)^```", (CHECKOUT / "docs" / page).read_text("utf-8"), re.MULTILINE | re.DOTALL)
