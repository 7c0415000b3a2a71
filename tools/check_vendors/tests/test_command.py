"""Runs the whole check on entries for a small library."""

import io
import os
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest import TestCase, mock

from ..command import main
from ..packages import Store
from . import acme

TABLE = 'packages = ["libacme"]\nheaders = ["acme.h"]\n'
CHECKED = 'checked = "acme 2.5"\n'


def handle(create: str, release: str) -> str:
    return f'handles = [{{ create = ["{create}"], release = "{release}" }}]'


class CommandTest(TestCase):
    @classmethod
    def setUpClass(cls) -> None:
        mirror = Path(cls.enterClassContext(TemporaryDirectory()))
        cls.enterClassContext(mock.patch.dict(os.environ, acme.serve(mirror)))
        cls.store = Store(mirror / "cache")

    def setUp(self) -> None:
        self.grammars = Path(self.enterContext(TemporaryDirectory()))
        self.entries = self.grammars / "vendors/acme.toml"
        self.data = self.grammars / "data"
        self.entries.parent.mkdir()
        self.data.mkdir()
        (self.grammars / "conventions.toml").write_text(
            '[conventions]\ncreates = ["new"]\nacts = ["send", "free"]'
        )

    def write(self, entry: str, table: str = TABLE) -> None:
        self.entries.write_text(f'[[vendor]]\nid = "acme"\n{entry}\n')
        (self.data / "acme.toml").write_text(f"[acme]\n{table}")

    def run_command(self, *words: str) -> tuple[int, list[str]]:
        """The exit status, and the lines about the entry."""
        with redirect_stdout(io.StringIO()) as output:
            status = main(words, self.grammars, self.data, self.store)
        lines = output.getvalue().splitlines()
        return status, [it.removeprefix("acme: ") for it in lines if it.startswith("acme: ")]

    def assert_sound(self, entry: str, exceptions: str = "") -> None:
        self.write(CHECKED + entry, TABLE + exceptions)
        self.assertEqual(self.run_command(), (0, []))

    def assert_fault(self, entry: str, fault: str, table: str = TABLE) -> None:
        self.write(CHECKED + entry, table)
        status, lines = self.run_command()
        self.assertEqual((status, len(lines)), (1, 1), lines)
        self.assertRegex(lines[0], f"^{fault}")

    def test_names_come_from_headers_symbols_and_inline_code(self) -> None:
        names = ["acme_boot", "acme_exported_*", "acme_boot_tables", "acme::v1::make", "acme::bind"]
        self.assert_sound(f"functions = {names}")
        self.assert_fault('functions = ["acme_gone*"]', "no-such-function: acme_gone")

    def test_one_module_must_be_in_the_packages(self) -> None:
        self.assert_sound('modules = ["acme.dll", "libacme.so*"]')
        self.assert_fault('modules = ["libacne.so*"]', "no-such-module")
        self.assert_sound('modules = ["/opt/acme/*"]', "installed_elsewhere = true")

    def test_a_release_call_is_a_function_or_a_macro(self) -> None:
        self.assert_sound(handle("acme_pool_new", "acme_pool_free"))
        self.assert_sound(handle("acme_pool_new", "acme_pool_dispose"))
        self.assert_sound(handle("acme::v1::make", "acme::drop"))
        self.assert_fault(handle("acme::v1::make", "acme::erase"), "no-such-release")
        self.assert_fault(handle("acme_boot_tables", "acme_stop"), "no-such-release: acme_stop")

    def test_a_wildcard_is_tried_on_each_function(self) -> None:
        entry, idle = handle("acme_*_new", "acme_*_free"), 'idle = ["acme_pool_is_new"]'
        self.assert_fault(entry, "no-such-release: acme_file_free, for acme_file_new", TABLE + idle)

    def test_a_release_call_takes_what_was_made(self) -> None:
        self.assert_sound(handle("acme_boot_pool", "acme_pool_free"))
        self.assert_sound(handle("acme_send", "acme_request_free"))
        wrong = handle("acme_file_new", "acme_pool_dispose")
        self.assert_fault(wrong, r"wrong-release: .*\(see acme_file_close\)")
        self.assert_sound(wrong, 'converts = ["acme_file_new"]')
        self.assert_fault(handle("acme_pool_is_new", "acme_pool_free"), "nothing-to-release")

    def test_an_untyped_release_is_wrong_for_a_type_that_has_its_own(self) -> None:
        self.assert_sound(handle("acme_describe", "free"))
        self.assert_fault(handle("acme_pool_new", "free"), "wrong-release")
        self.assert_sound(
            handle("acme_pool_new", "acme_object_unref"), 'generic = ["acme_object_unref"]'
        )

    def test_filling_the_callers_object_needs_an_exception(self) -> None:
        entry = handle("acme_buffer_fill", "acme_buffer_drop")
        self.assert_fault(entry, "wrong-release")
        self.assert_sound(entry, 'fills = ["acme_buffer_fill"]')

    def test_a_one_time_function_hands_nothing_back(self) -> None:
        self.assert_sound('one-time = ["acme_boot", "acme_boot_name"]')
        self.assert_fault('one-time = ["acme_pool_new"]', "one-time-hands-back")
        entry = 'one-time = ["acme_boot_pool"]\n'
        self.assert_fault(entry, "one-time-hands-back: acme_boot_pool")
        self.assert_sound(entry + handle("acme_boot_pool", "acme_pool_free"))
        self.assert_sound(entry, 'borrowed = ["acme_boot_pool"]')

    def test_a_one_time_wildcard_matches_nothing_unseen(self) -> None:
        entry = 'one-time = ["acme_boot_t*"]'
        self.assert_fault(entry, "one-time-too-wide: .* undeclared acme_boot_tables")
        self.assert_sound(entry, 'inner = ["acme_boot_tables"]')
        self.assert_fault('one-time = ["acme::v1::start*"]', "one-time-too-wide: .* lambdas")
        self.assert_sound('one-time = ["acme::v1::start"]')

    def test_a_runtimes_call_that_only_seems_to_act_is_listed(self) -> None:
        self.assert_fault('role = "runtime"', "hidden-handle: acme_send")
        self.assert_sound('role = "runtime"\n' + handle("acme_send", "acme_request_free"))
        self.assert_sound('role = "library"')

    def test_an_exception_matches_a_function(self) -> None:
        self.assert_fault("", "stale", TABLE + 'borrowed = ["acme_gone"]')

    def test_what_cannot_be_read_is_a_fault(self) -> None:
        self.assert_fault("", "unchecked: apt-get failed", 'packages = ["libgone"]')
        self.assert_fault("", "unchecked: no package has x.h", TABLE.replace("acme.h", "x.h"))
        broken = 'packages = ["libbroken"]\nheaders = ["broken.h"]'
        self.assert_fault("", "unchecked: .*unknown_t", broken)
        (self.data / "acme.toml").unlink()
        self.assertEqual(self.run_command(), (1, ["unchecked: it has no table in data/"]))

    def test_record_writes_the_origins_of_a_sound_entry(self) -> None:
        self.write(
            'checked = "old"\n# Kept.\nfunctions = ["a_b"]', TABLE + 'read."a page" = ["a_b"]'
        )
        self.assertRegex(self.run_command()[1][0], "^unrecorded")
        self.assertEqual(self.run_command("--record"), (0, []))
        self.assertEqual(
            self.entries.read_text(),
            '[[vendor]]\nid = "acme"\n# Kept.\nfunctions = ["a_b"]\nchecked = "acme 2.5, a page"\n',
        )

    def test_record_leaves_a_faulty_entry(self) -> None:
        self.write('functions = ["acme_gone"]')
        self.assertEqual(self.run_command("--record")[0], 1)
        self.assertNotIn("checked", self.entries.read_text())

    def test_list_shows_each_pair(self) -> None:
        self.write(CHECKED + handle("acme_p*l_new", "acme_p*l_free"))
        pairs = ["acme_pool_new -> acme_pool_free"]
        self.assertEqual(self.run_command("acme", "--list"), (0, pairs))

    def test_an_unknown_id_is_refused(self) -> None:
        self.write("")
        with redirect_stderr(io.StringIO()) as errors, self.assertRaises(SystemExit):
            self.run_command("acne")
        self.assertIn("no entry has the id acne", errors.getvalue())
