"""The [[vendor]] entries, as src/knowledge/vendor.rs reads them."""

import json
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from . import globs


@dataclass(frozen=True)
class Handle:
    create: Sequence[str]
    release: str


@dataclass(frozen=True)
class Entry:
    id: str
    role: str = "library"
    checked: str = ""
    modules: Sequence[str] = ()
    functions: Sequence[str] = ()
    one_time: Sequence[str] = ()
    handles: Sequence[Handle] = ()

    @property
    def creates(self) -> list[str]:
        return [glob for handle in self.handles for glob in handle.create]

    @property
    def patterns(self) -> list[str]:
        """All that it says of functions' names."""
        return [*self.functions, *self.one_time, *self.creates]

    def release_for(self, function: str) -> str | None:
        for handle in self.handles:
            if (part := globs.capture(handle.create, function)) is not None:
                return handle.release.replace("*", part)
        return None


def load(grammars: Path) -> list[Entry]:
    return [
        Entry(
            id=table["id"],
            role=table.get("role", "library"),
            checked=table.get("checked", ""),
            modules=table.get("modules", ()),
            functions=table.get("functions", ()),
            one_time=table.get("one-time", ()),
            handles=[Handle(**handle) for handle in table.get("handles", ())],
        )
        for path in sorted(grammars.glob("vendors/*.toml"))
        for table in tomllib.loads(path.read_text())["vendor"]
    ]


def record(grammars: Path, vendor: str, checked: str) -> None:
    """Sets an entry's `checked`, and leaves the rest of its file as it is."""
    for path in grammars.glob("vendors/*.toml"):
        paragraphs = path.read_text().rstrip("\n").split("\n\n")
        for at, paragraph in enumerate(paragraphs):
            lines = paragraph.splitlines()
            if f'id = "{vendor}"' in lines:
                kept = [line for line in lines if not line.startswith("checked = ")]
                paragraphs[at] = "\n".join([*kept, f"checked = {json.dumps(checked)}"])
                path.write_text("\n\n".join(paragraphs) + "\n")
