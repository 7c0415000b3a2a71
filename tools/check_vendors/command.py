"""The command: prints each fault and the figures, and returns 1 if there is a fault."""

import argparse
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from . import conventions, entries, evidence, globs
from .checks import Check, Fault
from .packages import Store
from .process import ToolError
from .survey import survey


def main(words: Sequence[str], grammars: Path, data: Path, store: Store) -> int:
    parser = _parser()
    arguments = parser.parse_args(words)
    vendors = {entry.id: entry for entry in entries.load(grammars)}
    if unknown := arguments.ids - vendors.keys():
        parser.error(f"no entry has the id {min(unknown)}")
    signs, tables = conventions.load(grammars), evidence.load(data)

    figures = Counter[str]()
    count = 0
    for vendor in arguments.ids or vendors:
        try:
            if vendor not in tables:
                raise ToolError(f"it has no table in {data.name}/")
            check = Check(vendors[vendor], tables[vendor], survey(tables[vendor], store), signs)
        except ToolError as error:
            faults = [Fault("unchecked", str(error))]
        else:
            faults = check.faults() or _settle(check, grammars, record=arguments.record)
            figures.update(_figures(check))
            if arguments.list:
                for name, release in check.pairs.items():
                    print(f"{vendor}: {name} -> {release}")
        for fault in faults:
            print(f"{vendor}: {fault.kind}: {fault.text}", flush=True)
        count += len(faults)

    for label, figure in [*figures.items(), ("faults", count)]:
        print(f"{figure:6} {label}")
    return 1 if count else 0


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="check-vendors", description="Check grammars/vendors/ against the libraries."
    )
    parser.add_argument("ids", nargs="*", metavar="ID", help="the entries to check (default: all)")
    parser.add_argument("--list", action="store_true", help="show each function's release call")
    parser.add_argument(
        "--record", action="store_true", help="write `checked` into each entry that has no fault"
    )
    return parser


def _settle(check: Check, grammars: Path, *, record: bool) -> list[Fault]:
    """Sees that a sound entry says what it was checked against."""
    description = check.library.description
    if check.entry.checked == description:
        return []
    if record:
        entries.record(grammars, check.entry.id, description)
        return []
    return [Fault("unrecorded", f"it passes against {description}; run with --record")]


def _figures(check: Check) -> dict[str, int]:
    entry, library, table = check.entry, check.library, check.evidence
    read = {name for names in table.read.values() for name in names}
    declared = library.prototypes

    def count_matching(patterns: Sequence[str], names: set[str]) -> int:
        return sum(bool(globs.select(glob, names)) for glob in patterns)

    return {
        "entries": 1,
        "  against packages, with C headers": bool(table.headers),
        "  against packages, by name only": bool(table.packages and not table.headers),
        "  against sources that were read": not table.packages,
        "function patterns": len(entry.patterns),
        "  that match a name that was read": count_matching(entry.patterns, read),
        "functions with a release call": len(check.pairs),
        "  compared by type": sum(map(check.is_compared, check.pairs)),
        "one-time patterns": len(entry.one_time),
        "  with a prototype": count_matching(entry.one_time, set(declared)),
    }
