"""The helpers that must read names as sanlog does."""

from unittest import TestCase

from .. import globs
from ..conventions import words
from ..packages import debian_title
from ..symbols import qualified


class NamesTest(TestCase):
    def test_a_pattern_matches_the_whole_name(self) -> None:
        self.assertTrue(globs.matches(["cuda[A-Z]*"], "cudaMalloc"))
        self.assertTrue(globs.matches(["operator new[]"], "operator new[]"))
        self.assertFalse(globs.matches(["cuda[A-Z]*", "ini?", "*_new"], "cuda_new_ini"))

    def test_the_last_star_is_captured(self) -> None:
        self.assertEqual(globs.capture(["x*Create*"], "xsCreateVec"), "Vec")
        self.assertEqual(globs.capture(["evp_*_new"], "evp_md_ctx_new"), "md_ctx")
        self.assertEqual(globs.capture(["open"], "open"), "")

    def test_a_qualified_name_keeps_only_its_scopes(self) -> None:
        for printed, name in [
            ("void* ns::mk<int>(char const*, int*)", "ns::mk"),
            ("(anonymous namespace)::Pool::take() const", "Pool::take"),
            ("make()::{lambda()#1}::operator()() const", "make::operator()"),
            ("operator new[](unsigned long)", "operator new[]"),
            ("label[abi:cxx11](int)", "label"),
            ("scan.constprop.0", "scan"),
        ]:
            with self.subTest(printed):
                self.assertEqual(qualified(printed), name)

    def test_words_end_at_capitals_and_underscores(self) -> None:
        self.assertEqual(words("MPI_Bcast_init"), ["mpi", "bcast", "init"])
        self.assertEqual(words("clEnqueueSVMFree"), ["cl", "enqueue", "svm", "free"])

    def test_a_title_has_the_upstream_version(self) -> None:
        self.assertEqual(debian_title("zlib", "1:1.3.dfsg+really1.3.1-1+deb13u1"), "zlib 1.3.1")
        self.assertEqual(debian_title("cairo", "1.18.4-1+b1"), "cairo 1.18.4")
