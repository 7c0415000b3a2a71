//! The library that `sanlog run --prove` loads into a test, through `LD_AUDIT`.
//!
//! It stands between the project's code and its libraries, and notes for each block of the heap
//! whether a pointer to it ever crosses over. Its notes lie in memory that LeakSanitizer does not
//! search, so they keep no block alive.
//!
//! This folder is a crate of its own, which `build.rs` compiles for x86-64. It needs no C library.

#![no_std]

mod calls;
mod heap;
mod hooks;
mod link;
mod loader;
mod memory;
mod state;
#[path = "../../witness/system.rs"]
#[allow(dead_code)]
mod system;
mod tables;
mod trampolines;
#[path = "../../../model/way.rs"]
mod way;
#[path = "../wire.rs"]
#[allow(dead_code)]
mod wire;

use way::Way;

// The compiler counts on these.
core::arch::global_asm!(
    ".globl memcpy, memset; .hidden memcpy, memset",
    "memcpy: mov rax, rdi; mov rcx, rdx; rep movsb; ret",
    "memset: mov r8, rdi; mov eax, esi; mov rcx, rdx; rep stosb; mov rax, r8; ret",
);

/// The test then counts as failed, and proves nothing.
#[panic_handler]
fn panic(_: &core::panic::PanicInfo<'_>) -> ! {
    // SAFETY: it only stops the process.
    unsafe { core::arch::asm!("ud2", options(noreturn)) }
}
