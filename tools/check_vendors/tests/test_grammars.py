"""What can be said of the real entries without fetching a library."""

from pathlib import Path
from unittest import TestCase

from .. import entries, evidence

PACKAGE = Path(__file__).resolve().parent.parent
ENTRIES = entries.load(PACKAGE.parent.parent / "grammars")
TABLES = evidence.load(PACKAGE / "data")


class GrammarsTest(TestCase):
    def test_each_entry_has_a_table_and_each_table_an_entry(self) -> None:
        self.assertCountEqual([entry.id for entry in ENTRIES], TABLES)

    def test_each_entry_says_what_it_was_checked_against(self) -> None:
        self.assertEqual([entry.id for entry in ENTRIES if not entry.checked], [])

    def test_a_release_is_one_bare_name(self) -> None:
        for entry in ENTRIES:
            for handle in entry.handles:
                self.assertRegex(handle.release, r"^[\w*]+(::\w+)*$", entry.id)
