"""What sanlog reads in the words of a function's name, as src/judge/entry.rs does."""

import re
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from . import globs

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")


@dataclass(frozen=True)
class Conventions:
    creates: Sequence[str]
    acts: Sequence[str]

    def only_acts(self, function: str) -> bool:
        """Whether the name says that the function hands nothing back."""
        parts = words(function)
        acts = any(globs.matches(self.acts, word) for word in parts)
        return acts and not any(globs.matches(self.creates, word) for word in parts)


def words(function: str) -> list[str]:
    return [word.lower() for word in _WORD.findall(function)]


def load(grammars: Path) -> Conventions:
    table = tomllib.loads((grammars / "conventions.toml").read_text())["conventions"]
    return Conventions(table["creates"], table["acts"])
