"""Gathers what a library's packages show."""

from collections.abc import Sequence
from pathlib import Path

from . import headers
from .evidence import Evidence
from .library import Library
from .packages import Store
from .process import ToolError

#: With these, no header of the machine takes part.
_SYSTEM = ("libclang-common-19-dev", "libc6-dev", "linux-libc-dev")

# libclang's bindings cannot name the type _Float16.
_FLAGS = ("-nostdinc", "--target=x86_64-linux-gnu", "-D_Float16=float")

_INCLUDE = (
    "usr/lib/llvm-*/lib/clang/*/include",
    "usr/include",
    "usr/include/x86_64-linux-gnu",
    "include",
    "targets/*/include",
)
#: Where a library keeps headers that it includes without their folder.
_NESTED = ("usr/include/*/", "usr/include/x86_64-linux-gnu/*/", "usr/lib/**/include")


def survey(evidence: Evidence, store: Store) -> Library:
    contents = [store.contents(package) for package in evidence.packages]
    own = [store.headers(package) for package in evidence.packages]
    declared = _declarations(evidence, own, store)
    folders = tuple(f"{root}/" for root in own)
    prototypes = {
        name: prototype
        for name, (file, prototype) in declared.functions.items()
        if file.startswith(folders)
    }
    read = {name for names in evidence.read.values() for name in names}
    public = {name for package in contents for name in package.exported} | set(prototypes) | read
    return Library(
        origins=[*dict.fromkeys(package.title for package in contents), *evidence.read],
        files={file for package in contents for file in package.files},
        public=public,
        names=public.union(*(package.defined for package in contents)),
        prototypes=prototypes,
        foreign={
            name: it for name, (_, it) in declared.functions.items() if name not in prototypes
        },
        macros=declared.macros,
    )


def _declarations(evidence: Evidence, own: Sequence[Path], store: Store) -> headers.Declarations:
    if not evidence.headers:
        return headers.Declarations()
    roots = [*own, *map(store.headers, evidence.needs)]
    folders = [
        *_find([*roots, *map(store.headers, _SYSTEM)], _INCLUDE),
        *_find(roots, [*evidence.include, *_NESTED]),
    ]
    files: list[Path] = []
    for header in ["stdio.h", "stdlib.h", *evidence.headers]:
        found = next(filter(None, (_find([folder], [header]) for folder in folders)), None)
        if not found:
            raise ToolError(f"no package has {header}")
        files += found
    flags = [*_FLAGS, *(f"-D{it}" for it in evidence.define)]
    return headers.parse(files, [*flags, *(f"-I{folder}" for folder in folders)])


def _find(roots: Sequence[Path], patterns: Sequence[str]) -> list[Path]:
    return [path for root in roots for pattern in patterns for path in sorted(root.glob(pattern))]
