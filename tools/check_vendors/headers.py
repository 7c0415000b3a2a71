"""Reads C headers with libclang."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from clang.cindex import Cursor, CursorKind, Diagnostic, Index, TranslationUnit, Type, TypeKind

from .library import ANY, Prototype
from .process import ToolError

_PLAIN = re.compile(
    r"_*(u?int\w*_t|(Py_)?s?size_t|off\w*_t|g(const)?pointer|gu?int\d*|gs?size|gboolean)"
)
_FUNCTIONS = (TypeKind.FUNCTIONPROTO, TypeKind.FUNCTIONNOPROTO)
_CONTENTS = (TypeKind.RECORD, TypeKind.CHAR_S, TypeKind.SCHAR, TypeKind.UCHAR)
_ARRAYS = (TypeKind.CONSTANTARRAY, TypeKind.INCOMPLETEARRAY)


@dataclass
class Declarations:
    #: Each function's file and prototype.
    functions: dict[str, tuple[str, Prototype]] = field(default_factory=dict)
    macros: dict[str, str] = field(default_factory=dict)


def parse(headers: Sequence[Path], flags: Sequence[str]) -> Declarations:
    """An error is fatal, since clang would go on with `int` for each type that it lacks."""
    unit = Index.create().parse(
        "all.c",
        args=[*flags],
        unsaved_files=[("all.c", "".join(f'#include "{header}"\n' for header in headers))],
        options=TranslationUnit.PARSE_DETAILED_PROCESSING_RECORD
        | TranslationUnit.PARSE_SKIP_FUNCTION_BODIES,
    )
    for diagnostic in unit.diagnostics:
        if diagnostic.severity >= Diagnostic.Error:
            raise ToolError(diagnostic.format())
    found = Declarations()
    for cursor in unit.cursor.get_children():
        if cursor.location.file is None:
            continue
        if cursor.kind == CursorKind.FUNCTION_DECL:
            found.functions[cursor.spelling] = (cursor.location.file.name, _prototype(cursor))
        elif cursor.kind == CursorKind.MACRO_DEFINITION:
            found.macros[cursor.spelling] = _alias(cursor)
    # ICU and PCRE2 paste a number onto each name.
    for name in found.functions:
        stem = re.sub(r"_\d+$", "", name)
        if stem in found.macros and stem not in found.functions:
            found.macros[stem] = name
    return found


@cache
def _text(path: str) -> bytes:
    return Path(path).read_bytes()


def _alias(macro: Cursor) -> str:
    text = _text(macro.location.file.name)[macro.extent.start.offset : macro.extent.end.offset]
    found = re.fullmatch(rb"\w+\s+(\w+)", text)
    return found[1].decode() if found else ""


def _prototype(function: Cursor) -> Prototype:
    parameters = [argument.type for argument in function.get_arguments()]
    targets = [_target(parameter) for parameter in parameters]
    stored = [it for it in targets if it is not None and not _is_const(it)]
    given = [it for it in [function.result_type, *stored] if not _points_to_const(it)]
    taken = [
        target if target is not None and _is_handle(target) else parameter
        for parameter, target in zip(parameters, targets, strict=True)
    ]
    return Prototype(_objects(given), _objects(taken))


def _layers(outer: Type) -> Iterator[Type]:
    """The type, and what each of its typedefs stands for."""
    if outer.kind == TypeKind.ELABORATED:
        yield from _layers(outer.get_named_type())
        return
    yield outer
    if outer.kind == TypeKind.TYPEDEF:
        yield from _layers(outer.get_declaration().underlying_typedef_type)


def _target(pointer: Type) -> Type | None:
    *_, bare = _layers(pointer)
    if bare.kind in _ARRAYS:
        return bare.element_type
    return bare.get_pointee() if bare.kind == TypeKind.POINTER else None


def _is_const(target: Type) -> bool:
    return bool(target.get_canonical().is_const_qualified())


def _points_to_const(pointer: Type) -> bool:
    """A typedef of such a pointer does not count, as it may be a handle."""
    return pointer.kind == TypeKind.POINTER and _is_const(pointer.get_pointee())


def _is_handle(target: Type) -> bool:
    """Whether a parameter that points to it stands for it, as in `MPI_Comm_free(&comm)`."""
    return target.get_canonical().kind not in _CONTENTS and _object(target) is not None


def _objects(types: Sequence[Type]) -> frozenset[str]:
    return frozenset(filter(None, map(_object, types)))


def _object(given: Type) -> str | None:
    """One spelling for all the ways to write a type. A pointer's ends with a star."""
    canonical, target = given.get_canonical(), _target(given)
    if canonical.kind == TypeKind.RECORD:
        return str(canonical.get_declaration().type.spelling)
    if canonical.kind in (TypeKind.ENUM, TypeKind.VOID, *_FUNCTIONS):
        return None
    pointee = None if target is None else target.get_canonical().kind
    if pointee in _FUNCTIONS:
        return None
    # Only its typedef tells one handle from another that is also a number or a `void *`.
    typedef = next((it.spelling for it in _layers(given) if it.kind == TypeKind.TYPEDEF), "")
    typedef = "" if _PLAIN.fullmatch(typedef) else typedef
    if target is None:
        return typedef or None
    if pointee == TypeKind.VOID:
        return f"{typedef} *" if typedef else ANY
    return f"{_object(target) or 'data'} *"
