"""What each entry is checked against: the tables in data/."""

import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path


@dataclass(frozen=True)
class Evidence:
    #: The library's packages, spelt as `packages.Store` takes them.
    packages: Sequence[str] = ()
    #: Other libraries' packages, whose headers its own include or whose release calls it uses.
    needs: Sequence[str] = ()
    #: Its public C headers, as patterns below a folder of the include path.
    headers: Sequence[str] = ()
    #: More folders for the include path, as patterns below a package's root.
    include: Sequence[str] = ()
    #: Macros to define.
    define: Sequence[str] = ()
    #: Names that no package shows, by the place where each was read.
    read: Mapping[str, Sequence[str]] = field(default_factory=dict)
    #: Functions whose result or argument looks like a new handle, but is not one.
    borrowed: Sequence[str] = ()
    #: Functions that allocate into an object which the caller passes.
    fills: Sequence[str] = ()
    #: Functions whose release call is right although the types do not show it.
    converts: Sequence[str] = ()
    #: Functions that a `create` wildcard may match, because they allocate nothing for the caller.
    idle: Sequence[str] = ()
    #: Release calls that take any object of a family, as `g_object_unref` does.
    generic: Sequence[str] = ()
    #: Undeclared functions that a `one-time` wildcard may match.
    inner: Sequence[str] = ()
    #: Whether its `modules` match only where other installers put it.
    installed_elsewhere: bool = False

    @property
    def exceptions(self) -> list[str]:
        return [*self.borrowed, *self.fills, *self.converts, *self.idle, *self.inner]


def load(folder: Path) -> dict[str, Evidence]:
    return {
        vendor: Evidence(**table)
        for path in sorted(folder.glob("*.toml"))
        for vendor, table in tomllib.loads(path.read_text()).items()
    }
