"""What a library is known to hold."""

import re
from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass, field
from functools import cached_property

#: The type that stands for any pointer, as the parameter of `free`.
ANY = "void *"

_RELEASES = re.compile(r"(?i)free|destroy|release|unref|close|delete|dispose|done|finalize")


@dataclass(frozen=True)
class Prototype:
    """The objects in a C function's declaration, by type. Numbers and enums are left out."""

    #: What it returns or stores through a parameter.
    gives: Set[str] = frozenset()
    #: Its parameters, and the handles that they point to.
    takes: Set[str] = frozenset()


@dataclass(frozen=True)
class Library:
    #: The releases and pages that this knowledge comes from.
    origins: Sequence[str] = ()
    #: The paths in its packages.
    files: Set[str] = frozenset()
    #: The functions that a program can call.
    public: Set[str] = frozenset()
    #: Those, and all others that a stack can show.
    names: Set[str] = frozenset()
    #: What its own headers declare.
    prototypes: Mapping[str, Prototype] = field(default_factory=dict)
    #: What the headers that those include declare, such as `free`.
    foreign: Mapping[str, Prototype] = field(default_factory=dict)
    #: Each macro's name, with the function that it stands for if that is plain.
    macros: Mapping[str, str] = field(default_factory=dict)

    @property
    def description(self) -> str:
        """The text of an entry's `checked`."""
        return ", ".join(self.origins)

    def can_call(self, name: str) -> bool:
        return any(name in known for known in (self.public, self.foreign, self.macros))

    def prototype(self, name: str) -> Prototype | None:
        name = self.macros.get(name) or name
        return self.prototypes.get(name) or self.foreign.get(name)

    def handles_from(self, prototype: Prototype) -> list[str]:
        """What a function gives that may need releasing."""
        return sorted(it for it in prototype.gives if it.endswith("*") or it in self.releasers)

    @cached_property
    def releasers(self) -> Mapping[str, str]:
        """For each type, a function that takes only that and is named like a release call."""
        found: dict[str, str] = {}
        for name, prototype in self.prototypes.items():
            if _RELEASES.search(name) and len(prototype.takes) == 1:
                found.setdefault(min(prototype.takes), name)
        return found
