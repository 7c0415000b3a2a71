"""What a library is known to hold."""

from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass, field
from functools import cached_property

from .conventions import words

#: The type that stands for any pointer, as the parameter of `free`.
ANY = "void *"

_RELEASES = {
    "free",
    "destroy",
    "release",
    "unref",
    "close",
    "delete",
    "dispose",
    "done",
    "finalize",
}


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

    def is_releaser(self, name: str) -> bool:
        """Whether a declared function takes one object, and is named like a release call."""
        parts = set(words(name))
        return (
            len(self.prototypes[name].takes) == 1 and "get" not in parts and bool(parts & _RELEASES)
        )

    @cached_property
    def releasers(self) -> Mapping[str, str]:
        """A release call for each type that has one."""
        names = reversed(list(filter(self.is_releaser, self.prototypes)))
        return {min(self.prototypes[name].takes): name for name in names}
