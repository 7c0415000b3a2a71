//! Compressed logs and archives, made by the real tools.

use super::{report, triage, two_logs};

#[apply(test!)]
#[needs("gzip", "zstd", "xz", "zip", "tar")]
fn every_container_is_known_by_content_in_a_file_or_a_pipe() {
    let scratch = two_logs();
    for pack in [
        "gzip -c a.log b.log",
        "zstd -qc a.log b.log",
        r"printf '\120\052\115\030\001\000\000\000x'; zstd -qc a.log b.log",
        "xz -c a.log b.log",
        "tar c a.log b.log",
        "tar c a.log; tar c --format=pax b.log",
        "tar c a.log b.log | zstd -q",
        "zip -q file.zip a.log b.log; cat file.zip",
        "zip -q -fz zip64.zip a.log b.log; cat zip64.zip",
        "zip -q - a.log b.log | cat",
        "zip -q0 - a.log b.log | cat",
        "cat a.log b.log | zip -q - - | cat",
        "zip -q in.zip a.log; xz -k b.log; tar czf in.tgz in.zip b.log.xz; zip -q0 - in.tgz | cat",
    ] {
        scratch.build(&format!("({pack}) > packed.txt"));
        triage(&scratch, "triage packed.txt").assert_whole(&[1, 2]);
        triage(&scratch, "cat packed.txt | triage").assert_whole(&[1, 2]);
    }
}

#[apply(test!)]
#[needs("zip", "tar")]
fn members_are_named_below_their_archive() {
    let found = triage(&two_logs(), "tar cf in.tar ./a.log; zip -q out.zip in.tar; triage out.zip");
    assert_eq!(found.findings()[0]["seen"][0]["input"], "out.zip/in.tar/a.log");
}

#[apply(test!)]
#[needs("gzip", "zstd", "xz", "zip", "tar")]
fn a_cut_archive_is_named_and_what_was_readable_is_reported() {
    let scratch = two_logs();
    let chatter: String = (0..30_000_u64).map(|n| format!("step {}\n", n.pow(3))).collect();
    scratch.write("long.log", report(1) + &chatter);
    for pack in ["gzip -c", "zstd -qc", "xz -0c", "tar c", "tar cz", "zip -q -", "zip -q0 -"] {
        scratch.build(&format!(
            "{pack} long.log > all; head -c $(($(wc -c < all) * 3 / 4)) all > cut"
        ));
        triage(&scratch, "triage cut b.log").assert_partial(&[1, 2], "cut", "cut short");
    }
    // Between two members, only the missing end tells.
    triage(&scratch, "tar c a.log b.log | head -c 1024 | triage").assert_partial(
        &[1],
        "<stdin>",
        "cut short",
    );
    triage(&scratch, "zip -q z.zip a.log; head -c -10 z.zip | triage").assert_partial(
        &[1],
        "<stdin>",
        "cut short",
    );
}

#[apply(test!)]
#[needs("zip")]
fn a_changed_byte_is_noticed() {
    let script = "zip -q0 z.zip a.log b.log; sed -i s/sum.c:1:/sum.c:3:/ z.zip; triage z.zip";
    triage(&two_logs(), script).assert_partial(&[2, 3], "z.zip/a.log", "wrong checksum");
}

#[apply(test!)]
#[needs("bzip2", "gzip", "zstd", "xz", "zip", "tar")]
fn what_cannot_be_unpacked_is_an_error() {
    let scratch = two_logs();
    for (make, input, reason) in [
        ("bzip2 -c a.log > x", "x", "bzip2 is not supported"),
        ("zip -qP secret - a.log > x", "x/a.log", "encryption"),
        ("tar cf x -T /dev/null --format=ustar --no-recursion .", "x", "holds no logs"),
        ("cp a.log x; for n in $(seq 9); do gzip -c x > y; mv y x; done", "x", "limit of 8 layers"),
        ("cat a.log | zstd -q --long=30 > x", "x", "128 MiB of zstd decoder memory"),
        ("xz -c --lzma2=dict=200MiB,mf=hc3 a.log > x", "x", "128 MiB of xz decoder memory"),
    ] {
        scratch.build(make);
        triage(&scratch, "triage x b.log").assert_partial(&[2], input, reason);
    }
}

#[apply(test!)]
#[needs("gzip", "zstd")]
#[cfg_attr(debug_assertions, ignore = "expands over 1 GiB, which needs a release build")]
fn a_bomb_is_refused_in_bounded_memory() {
    let script = "head -c 100000000 /dev/zero | zstd -q > part
        for n in $(seq 1000); do cat part; done | gzip > bomb
        ulimit -v 1500000; triage bomb a.log";
    triage(&two_logs(), script).assert_partial(&[1], "bomb", "expands past the limit");
}
