"""The faults that an entry can have."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

from . import globs
from .conventions import Conventions
from .entries import Entry
from .evidence import Evidence
from .library import ANY, Library, Prototype


@dataclass(frozen=True)
class Fault:
    kind: str
    text: str


@dataclass(frozen=True)
class Check:
    entry: Entry
    evidence: Evidence
    library: Library
    conventions: Conventions

    def faults(self) -> list[Fault]:
        checks = (self._stale, self._modules, self._names, self._pairs, self._set_ups, self._hidden)
        return [fault for check in checks for fault in check()]

    @cached_property
    def pairs(self) -> dict[str, str]:
        """Each public function that makes a handle, with its release call."""
        names = (
            it for it in sorted(self.library.public) if not globs.matches(self.evidence.idle, it)
        )
        calls = ((name, self.entry.release_for(name)) for name in names)
        return {name: release for name, release in calls if release is not None}

    def is_compared(self, maker: str) -> bool:
        """Whether the types of a function and of its release call decide that they fit."""
        declared = maker in self.library.prototypes and self.library.prototype(self.pairs[maker])
        return bool(declared) and not globs.matches(self.evidence.converts, maker)

    def _stale(self) -> Iterator[Fault]:
        for glob in self.evidence.exceptions:
            if not globs.select(glob, self.library.names):
                yield Fault("stale", f"the exception for {glob} matches no function")

    def _modules(self) -> Iterator[Fault]:
        """One match is enough, as the other patterns are for other systems and releases."""
        modules, files = self.entry.modules, self.library.files
        expected = any(".so" in file for file in files) and not self.evidence.installed_elsewhere
        if modules and expected and not any(globs.matches_module(it, files) for it in modules):
            yield Fault("no-such-module", "no pattern in `modules` matches a file")

    def _names(self) -> Iterator[Fault]:
        for glob in self.entry.patterns:
            if glob not in self.library.names and not globs.select(glob, self.library.names):
                yield Fault("no-such-function", glob)

    def _pairs(self) -> Iterator[Fault]:
        pairs = self.pairs
        # A pair whose makers are all inner functions has a release call too.
        plain = {it.release for it in self.entry.handles if "*" not in it.release}
        for release in sorted(plain.difference(pairs.values())):
            if not self._exists(release):
                yield Fault("no-such-release", release)
        for name, release in pairs.items():
            maker, releaser = self.library.prototypes.get(name), self.library.prototype(release)
            if not self._exists(release):
                yield Fault("no-such-release", f"{release}, for {name}")
            elif maker and (fault := self._misfit(name, maker, release, releaser)):
                yield fault

    def _exists(self, release: str) -> bool:
        if "::" in release:
            # A symbol may have an inline namespace, which callers leave out.
            return bool(globs.select(release.replace("::", "*::"), self.library.names))
        return release == "delete" or self.library.can_call(release)

    def _misfit(
        self, name: str, maker: Prototype, release: str, releaser: Prototype | None
    ) -> Fault | None:
        if globs.matches(self.evidence.converts, name):
            return None
        made = maker.takes if globs.matches(self.evidence.fills, name) else maker.gives
        if not made:
            return Fault("nothing-to-release", f"{name} hands nothing back")
        if not releaser or made & releaser.takes:
            return None
        pointers = sorted(it for it in made if it.endswith("*"))
        if pointers and release in self.evidence.generic:
            return None
        # `free` takes any pointer, but is wrong for a structure that has a release call of its own.
        structures = (it for it in pointers if it.startswith("struct "))
        better = next(filter(None, map(self.library.releasers.get, structures)), None)
        if ANY in releaser.takes and pointers and not better:
            return None
        takes = f"{release} takes {_listed(releaser.takes)}"
        hint = f" (see {better})" if better else ""
        return Fault("wrong-release", f"{name} gives {_listed(made)}, but {takes}{hint}")

    def _set_ups(self) -> Iterator[Fault]:
        for glob in self.entry.one_time:
            for name in globs.select(glob, self.library.names):
                if "::" in name and globs.matches([glob], f"{name}::operator()"):
                    yield Fault("one-time-too-wide", f"{glob} also names the lambdas in {name}")
                    break
                if name in self.library.prototypes:
                    yield from self._unlisted("one-time-hands-back", name)
                elif not globs.is_exact(glob) and not globs.matches(self.evidence.inner, name):
                    yield Fault("one-time-too-wide", f"{glob} matches the undeclared {name}")

    def _hidden(self) -> Iterator[Fault]:
        """A leak below a runtime's call counts as the runtime's if the call's name only acts."""
        if self.entry.role in ("runtime", "internal"):
            for name in filter(self.conventions.only_acts, self.library.prototypes):
                if not self.library.is_releaser(name):
                    yield from self._unlisted("hidden-handle", name)

    def _unlisted(self, kind: str, name: str) -> Iterator[Fault]:
        handles = self.library.handles_from(self.library.prototypes[name])
        known = self.entry.release_for(name) or globs.matches(self.evidence.borrowed, name)
        if handles and not known:
            yield Fault(kind, f"{name} gives {_listed(handles)}")


def _listed(types: Iterable[str]) -> str:
    return ", ".join(f"`{it}`" for it in sorted(types)) or "no object"
