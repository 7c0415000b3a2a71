"""The command: prints each fault, and exits with 1 if there is any."""

import argparse
import sys
from collections import Counter
from pathlib import Path

from . import conventions, entries, evidence, globs
from .checks import Check, Fault
from .packages import Store
from .process import ToolError
from .survey import survey

_HERE = Path(__file__).resolve().parent
_PROJECT = _HERE.parent.parent


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="check-vendors", description="Check grammars/vendors/ against the libraries."
    )
    parser.add_argument("ids", nargs="*", metavar="ID", help="the entries to check (default: all)")
    parser.add_argument("--quick", action="store_true", help="fetch only a few small libraries")
    parser.add_argument("--list", action="store_true", help="show the packages and each pair")
    return parser


def _figures(check: Check) -> dict[str, int]:
    entry, library, pairs = check.entry, check.library, check.pairs()
    read = {name for names in check.evidence.read.values() for name in names}
    typed = [
        name for name in pairs if name in library.prototypes and library.prototype(pairs[name])
    ]
    return {
        "entries": 1,
        "function patterns": len(entry.patterns),
        "  that rest on reading": sum(bool(globs.select(it, read)) for it in entry.patterns),
        "pairs of calls": len(pairs),
        "  compared by type": len(typed),
        "one-time patterns": len(entry.one_time),
        "  with a prototype": sum(
            bool(globs.select(it, library.prototypes)) for it in entry.one_time
        ),
    }


def _list(check: Check, store: Store) -> None:
    titles = [store.contents(package).title for package in check.evidence.packages]
    print(f"{check.entry.id}: {'; '.join([*titles, *check.evidence.read])}")
    for name, release in check.pairs().items():
        print(f"    {name} -> {release}")


def main() -> int:
    parser = _parser()
    arguments = parser.parse_args()
    vendors = entries.load(_PROJECT / "grammars")
    words = conventions.load(_PROJECT / "grammars")
    tables = evidence.load(_HERE / "data")
    store = Store(_PROJECT / "target" / "vendors")
    ids = {entry.id for entry in vendors}
    if unknown := set(arguments.ids) - ids:
        parser.error(f"no entry has the id {min(unknown)}")

    faults = [(it, Fault("stale", "no entry has this id")) for it in sorted(tables.keys() - ids)]
    figures = Counter[str]()
    for entry in vendors:
        table = tables.get(entry.id)
        if table is None or not entry.checked:
            faults.append((entry.id, Fault("unrecorded", "it needs `checked` and a table in data/")))
            continue
        if arguments.ids and entry.id not in arguments.ids:
            continue
        if arguments.quick and table.packages and not table.quick:
            continue
        try:
            check = Check(entry, table, survey(table, store), words)
        except ToolError as error:
            faults.append((entry.id, Fault("unreadable", str(error))))
            continue
        faults += [(entry.id, fault) for fault in check.faults()]
        figures.update(_figures(check))
        if arguments.list:
            _list(check, store)

    for vendor, fault in faults:
        print(f"{vendor}: {fault.kind}: {fault.text}")
    for label, count in [*figures.items(), ("faults", len(faults))]:
        print(f"{count:6} {label}")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
