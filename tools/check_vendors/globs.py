"""The patterns of src/knowledge/glob.rs."""

import re
from collections.abc import Iterable
from functools import cache

_ELEMENT = re.compile(r"\[[^\]]+\]|.")


@cache
def _regex(glob: str) -> re.Pattern[str]:
    def translate(element: re.Match[str]) -> str:
        text = element[0]
        return text if len(text) > 1 else {"*": "(.*?)", "?": "."}.get(text, re.escape(text))

    return re.compile(_ELEMENT.sub(translate, glob))


def is_exact(glob: str) -> bool:
    return not any(wildcard in glob for wildcard in "*?[")


def capture(globs: Iterable[str], text: str) -> str | None:
    """What the last `*` of the first matching pattern stands for."""
    for glob in globs:
        if found := _regex(glob).fullmatch(text):
            return found[found.re.groups] if found.re.groups else ""
    return None


def matches(globs: Iterable[str], text: str) -> bool:
    return capture(globs, text) is not None


def select(glob: str, texts: Iterable[str]) -> list[str]:
    return sorted(filter(_regex(glob).fullmatch, texts))


def matches_module(glob: str, paths: Iterable[str]) -> bool:
    return bool(select(glob if "/" in glob else f"*/{glob}", paths))
