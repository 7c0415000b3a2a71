"""Starts the command."""

import sys
from pathlib import Path

from .command import main
from .packages import Store

_HERE = Path(__file__).resolve().parent
_PROJECT = _HERE.parent.parent

sys.exit(
    main(sys.argv[1:], _PROJECT / "grammars", _HERE / "data", Store(_PROJECT / "target/vendors"))
)
