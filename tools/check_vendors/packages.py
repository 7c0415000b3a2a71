"""Fetches packages into a cache, without installing them, and lists what each holds."""

import json
import re
import shutil
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory

from . import symbols
from .process import ToolError, run

#: The first is the default.
_SUITES = ("trixie", "bookworm")


@dataclass(frozen=True)
class Contents:
    #: The name and upstream version of the project that it was built from.
    title: str
    files: list[str]
    #: The functions that its shared libraries export.
    exported: list[str]
    #: The functions of its symbol tables, sources and headers.
    defined: list[str]


class Store:
    """Takes `NAME[/SUITE]` and `source:NAME[/SUITE]` from Debian, and `conda:NAME=VERSION`."""

    def __init__(self, cache: Path) -> None:
        self._cache = cache

    def headers(self, package: str) -> Path:
        """The folder of its files. Binaries and sources are dropped once they are listed."""
        return self._folder(package) / "root"

    def contents(self, package: str) -> Contents:
        return Contents(**json.loads((self._folder(package) / "contents.json").read_text()))

    def _folder(self, package: str) -> Path:
        folder = self._cache / "packages" / package.replace("/", "@").replace(":", "-")
        if not folder.exists():
            folder.parent.mkdir(parents=True, exist_ok=True)
            with TemporaryDirectory(dir=self._cache) as scratch:
                self._fetch(package, Path(scratch)).rename(folder)
        return folder

    def _fetch(self, package: str, scratch: Path) -> Path:
        kind, _, name = package.rpartition(":")
        root = scratch / "package" / "root"
        root.parent.mkdir()
        unpack = {"": self._binary, "source": self._source, "conda": self._conda}[kind]
        title = unpack(name, scratch, root)
        binaries = symbols.binaries(root)
        contents = Contents(
            title,
            files=[f"/{path.relative_to(root)}" for path in root.rglob("*")],
            exported=sorted(symbols.in_binaries(binaries, exported=True)),
            defined=sorted(
                symbols.in_binaries(binaries, exported=False) | symbols.in_sources(root)
            ),
        )
        (root.parent / "contents.json").write_text(json.dumps(asdict(contents)))
        for path in binaries:
            path.unlink()
        if kind == "source":
            shutil.rmtree(root)
        return root.parent

    def _binary(self, name: str, scratch: Path, root: Path) -> str:
        run(*self._apt, "download", _in_suite(name), cwd=scratch)
        (archive,) = scratch.glob("*.deb")
        run("dpkg-deb", "--extract", archive, root)
        origin = "--showformat=${source:Package} ${source:Version}"
        return debian_title(*run("dpkg-deb", "--show", origin, archive).split())

    def _source(self, name: str, scratch: Path, root: Path) -> str:
        run(*self._apt, "source", "--only-source", "--download-only", _in_suite(name), cwd=scratch)
        (control,) = scratch.glob("*.dsc")
        run("dpkg-source", "--no-check", "--no-copy", "--skip-patches", "-x", control, root)
        return debian_title(*control.stem.split("_"))

    def _conda(self, name: str, scratch: Path, root: Path) -> str:
        options = ["--yes", "--no-deps", "--override-channels", "--channel=conda-forge"]
        # A private root keeps the download out of the user's cache.
        mamba = self._cache / "mamba"
        run("micromamba", "create", *options, "--root-prefix", mamba, "--prefix", root, name)
        (record,) = root.glob("conda-meta/*.json")
        title, version, _build = record.stem.rsplit("-", 2)
        return f"{title.removesuffix('_linux-64')} {version}"

    @cached_property
    def _apt(self) -> list[str]:
        """apt-get with lists of its own, from the mirror that this machine uses."""
        targets = run("apt-get", "indextargets", "--format=$(REPO_URI)", "Label: Debian").split()
        if not targets:
            raise ToolError("apt knows no Debian mirror: run `apt-get update`")
        state = self._cache / "apt"
        (state / "lists" / "partial").mkdir(parents=True, exist_ok=True)
        (state / "debian.sources").write_text(
            f"Types: deb deb-src\nURIs: {targets[0]}\nSuites: {' '.join(_SUITES)}\n"
            "Components: main non-free\nTargets: Packages Sources\n"
            "Signed-By: /usr/share/keyrings/debian-archive-keyring.gpg\n"
        )
        settings = {
            "Dir::Etc::SourceList": "-",
            "Dir::Etc::SourceParts": state,
            "Dir::State::Lists": state / "lists",
            "Dir::State::Status": "/dev/null",
            "Dir::Cache": state,
            "Dir::Cache::pkgcache": "pkgcache.bin",
            "Dir::Cache::srcpkgcache": "srcpkgcache.bin",
        }
        apt = ["apt-get", "-qq", *(f"-o{key}={value}" for key, value in settings.items())]
        run(*apt, "update", "--error-on=any")
        return apt


def _in_suite(name: str) -> str:
    return name if "/" in name else f"{name}/{_SUITES[0]}"


def debian_title(name: str, version: str) -> str:
    """Leaves out Debian's part of the version, which changes with each security update."""
    upstream = re.sub(r"^\d+:|.*really", "", version)
    return f"{name} {re.split(r'[-+~]|[.]dfsg', upstream)[0]}"
