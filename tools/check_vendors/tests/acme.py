"""A small library, packaged and served by a stand-in for apt-get."""

import os
import subprocess
from pathlib import Path

HEADER = """
typedef struct acme_pool acme_pool;
typedef struct acme_file acme_file;
typedef struct { char *text; } acme_buffer;
typedef int acme_request;

void acme_boot(void);
int acme_boot_pool(acme_pool **pool);
const char *acme_boot_name(void);
acme_pool *acme_pool_new(void);
void acme_pool_free(acme_pool *pool);
acme_file *acme_file_new(acme_pool *pool);
void acme_file_close(acme_file *file);
int acme_pool_is_new(const acme_pool *pool);
char *acme_describe(acme_pool *pool);
void acme_buffer_fill(acme_buffer *buffer);
void acme_buffer_drop(acme_buffer *buffer);
int acme_send(acme_request *request);
int acme_request_free(acme_request *request);
void acme_object_unref(void *object);
#define acme_pool_dispose acme_pool_free
"""

SOURCE = """
extern "C" {
void acme_exported_only() {}
__attribute__((used)) static void acme_boot_tables() {}
}
namespace acme { inline namespace v1 {
template <class T> T *make(int) { return nullptr; }
template int *make<int>(int);
void drop(void *) {}
void start() {}
} }
"""

TEMPLATES = "PYBIND11_NAMESPACE_BEGIN(acme)\ninline void bind() {}\nPYBIND11_NAMESPACE_END(acme)\n"

_APT_GET = """#!/bin/sh
for last; do :; done
case "$*" in
indextargets*) echo file:/mirror ;;
*download*) cp "$(dirname "$0")/${last%/*}.deb" . ;;
esac
"""


def serve(folder: Path) -> dict[str, str]:
    """Builds the packages, and returns the environment in which apt-get finds them."""
    library = _tree(folder, "libacme", {"acme.h": HEADER, "acme.hpp": TEMPLATES})
    (library / "usr/lib").mkdir()
    build = ["g++", "-shared", "-fPIC", "-xc++", "-", "-o", library / "usr/lib/libacme.so.1"]
    subprocess.run(build, input=SOURCE, text=True, check=True)
    trees = [
        library,
        _tree(folder, "libbroken", {"broken.h": "unknown_t broken(void);"}),
        _tree(folder, "libc6-dev", {"stdio.h": "", "stdlib.h": "void free(void *);"}),
        _tree(folder, "libclang-common-19-dev", {}),
        _tree(folder, "linux-libc-dev", {}),
    ]
    for tree in trees:
        subprocess.run(["dpkg-deb", "--build", tree], capture_output=True, check=True)
    (folder / "apt-get").write_text(_APT_GET)
    (folder / "apt-get").chmod(0o755)
    return {"PATH": f"{folder}{os.pathsep}{os.environ['PATH']}"}


def _tree(folder: Path, name: str, headers: dict[str, str]) -> Path:
    root = folder / name
    (root / "usr/include").mkdir(parents=True)
    for header, text in headers.items():
        (root / "usr/include" / header).write_text(text)
    (root / "DEBIAN").mkdir()
    (root / "DEBIAN").chmod(0o755)
    (root / "DEBIAN/control").write_text(
        f"Package: {name}\nSource: acme\nVersion: 1:2.5-3+deb13u1\nArchitecture: all\n"
        "Maintainer: Nobody <nobody@example.org>\nDescription: a test\n"
    )
    return root
