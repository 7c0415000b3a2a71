//! Leak reports put together from frames.

pub(super) const MPI: &str = "(/usr/lib/libmpi.so.40+0x81b7c)";
pub(super) const HSA: &str = " (/opt/rocm/lib/libhsa-runtime64.so.1+0x617e3)";
const MALLOC: &str = "in __interceptor_malloc (/home/dev/app/build/app+0xcb63f)";

/// A leak record with `frames` below the allocator.
pub(super) fn record(kind: &str, frames: &[&str]) -> String {
    let frames = [MALLOC].into_iter().chain(frames.iter().copied()).enumerate();
    let frames: String =
        frames.map(|(n, frame)| format!("    #{n} 0x55d0{n:04x} {frame}\n")).collect();
    format!("{kind} leak of 8 byte(s) in 1 object(s) allocated from:\n{frames}\n")
}

/// A record whose stack goes on from `frames` through `main` to the start of the process.
pub(super) fn whole(kind: &str, frames: &[&str]) -> String {
    let start = [
        "in main /home/dev/app/main.c:9:3",
        "in __libc_start_main (/usr/lib/libc.so.6+0x27304)",
        "in _start (/home/dev/app/build/app+0x1110)",
    ];
    record(kind, &[frames, &start].concat())
}

pub(super) fn report(records: &[String]) -> String {
    let (count, bytes) = (records.len(), records.len() * 8);
    format!(
        "==7==ERROR: LeakSanitizer: detected memory leaks\n\n{}\
         SUMMARY: AddressSanitizer: {bytes} byte(s) leaked in {count} allocation(s).\n",
        records.concat()
    )
}

pub(super) fn in_mpi(function: &str) -> String {
    format!("in {function} {MPI}")
}

/// Open MPI's own leak, allocated by a helper that its handles use too.
pub(super) fn start_up() -> String {
    whole("Direct", &[&in_mpi("opal_obj_make"), &in_mpi("ompi_mpi_init")])
}

/// A datatype that the program never frees.
pub(super) fn forgotten_handle() -> String {
    let own = "in make_rows /home/dev/app/rows.c:4:5";
    whole("Direct", &[&in_mpi("opal_obj_make"), &in_mpi("MPI_Type_contiguous"), own])
}

pub(super) fn own_leak(kind: &str, function: &str) -> String {
    whole(kind, &[&format!("in {function} /home/dev/app/{function}.c:4:5")])
}

/// The log of most tests: a vendor's leak beside a forgotten handle of the same library.
pub(super) fn mixed() -> String {
    report(&[start_up(), forgotten_handle()])
}
