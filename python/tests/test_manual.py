"""The Python in the README and the manual."""

import os
import re
import sys

import pytest
from support import CHECKOUT, output_of, write

PAGES = ["README.md", "docs/users/how-to/python.md", "docs/users/reference/python.md"]


@pytest.mark.usefixtures("fleet")
@pytest.mark.parametrize("page", PAGES)
@pytest.mark.parametrize("count", [1, pytest.param(None, marks=pytest.mark.slow)], ids=["first", "all"])
def test_the_examples_run_and_print_what_they_show(sentinel, page, count):
    """A comment after a `print` is what it prints."""
    blocks = re.findall(r"^```python\n(.*?)^```", (CHECKOUT / page).read_text(), re.MULTILINE | re.DOTALL)
    script = "\n".join(blocks[:count])
    write("page.py", script)
    printed = output_of(sys.executable, "-W", "error", "page.py", env=os.environ | sentinel.client_variables())
    shown = re.findall(r"^print\(.*\)  +# (.*)", script, re.MULTILINE)
    assert shown
    assert set(shown) <= set(printed.splitlines())
