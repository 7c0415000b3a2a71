"""The names of the functions in binaries and in sources."""

import re
from collections.abc import Sequence
from pathlib import Path

from .process import run

_MAGIC = (b"\x7fELF", b"!<ar")
_OPERATOR = re.compile(r"\boperator(?: new\[\]| delete\[\]| new| delete|\(\)|\[\]|[^\w\s(]+)")
_BRACKETS = re.compile(r"<[^<>]*>|\([^()]*\)|\{[^{}]*\}|\[[^\[\]]*\]")
_QUALIFIERS = re.compile(r"( const| volatile| &&?)+(?=::|$)")


def qualified(function: str) -> str:
    """The name without return type, template arguments or parameters, as sanlog matches it."""
    operators = _OPERATOR.findall(function)
    name, found = _OPERATOR.sub("\0", function), 1
    while found:
        name, found = _BRACKETS.subn("", name)
    name = _QUALIFIERS.sub("", name).strip().rpartition(" ")[2]
    name = re.sub(r"(::)+", "::", name).removeprefix("::").partition(".")[0]
    return name.replace("\0", operators[0]) if operators else name


def binaries(root: Path) -> list[Path]:
    def is_binary(path: Path) -> bool:
        with path.open("rb") as file:
            return file.read(4) in _MAGIC

    files = (path for path in root.rglob("*") if path.is_file() and not path.is_symlink())
    return list(filter(is_binary, files))


def in_binaries(paths: Sequence[Path], *, exported: bool) -> set[str]:
    if not paths:
        return set()
    # nm fails for a file that lacks the table, and still lists the others.
    listing = run("nm", "-P", "--defined-only", *["-D"] * exported, *paths, check=False)
    names = set(re.findall(r"^([^\s@]+)\S* [TtWi] ", listing, re.MULTILINE))
    return set(map(qualified, run("c++filt", stdin="\n".join(names)).splitlines()))


def in_sources(root: Path) -> set[str]:
    """The functions that C and C++ files define."""
    listing = run(
        "ctags",
        f"--options={Path(__file__).with_name('namespaces.ctags')}",
        "--recurse",
        "--links=no",
        "--languages=C,C++",
        "--map-C++=+.cuh",
        "--map-C++=+.inc",
        "--map-C++=+.inl",
        "--map-C++=+.ipp",
        "--map-C++=+.mm",
        "--kinds-C=f",
        "--kinds-C++=f",
        "--extras=+q",
        "--sort=no",
        "-x",
        "--_xformat=%N",
        root,
    )
    return {re.sub(r"__anon\w+::", "", name) for name in listing.splitlines()}
