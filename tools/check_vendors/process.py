"""Runs the programs that the check needs."""

import subprocess
from pathlib import Path


class ToolError(Exception):
    """A library could not be fetched or read, so nothing is known of it."""


def run(*command: str | Path, cwd: Path | None = None, stdin: str = "", check: bool = True) -> str:
    try:
        done = subprocess.run(
            command, cwd=cwd, input=stdin, capture_output=True, text=True, errors="replace"
        )
    except FileNotFoundError as error:
        raise ToolError(f"{command[0]} is not installed") from error
    if check and done.returncode:
        raise ToolError(f"{command[0]} failed: {done.stderr.strip()[-600:]}")
    return done.stdout
