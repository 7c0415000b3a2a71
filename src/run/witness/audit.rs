//! The library that glibc's loader runs in each process under `sanlog run`, through `LD_AUDIT`.
//!
//! It calls sanlog before any code of the program has run, and waits for the answer. Then the
//! loader unloads it, unless the answer asks to hear of the libraries that the process loads.
//!
//! This file is a crate of its own, which `build.rs` compiles. It needs no C library, so that it
//! adds none to the process.

#![no_std]

use core::arch::asm;
use core::ffi::{c_char, c_uint};
use core::ptr::{null, read_volatile};

/// A `sockaddr_un`.
#[derive(Clone, Copy)]
#[repr(C)]
struct Address {
    family: u16,
    path: [u8; 108],
}

/// sanlog puts the paths of its sockets in place of the question marks when it writes this library.
static mut SANLOG: [Address; LANES] = [Address { family: AF_UNIX, path: [b'?'; 108] }; LANES];

/// As `witness::socket` has it.
const LANES: usize = 8;
/// How often a call gives up its core before it sleeps for the answer.
const YIELDS: usize = 64;

static mut ENVIRONMENT: *const *mut u8 = null();

/// glibc gives a constructor the environment, and runs it before `la_version`.
#[used]
#[unsafe(link_section = ".init_array")]
static CONSTRUCTOR: extern "C" fn(usize, usize, *const *mut u8) = {
    extern "C" fn keep(_count: usize, _arguments: usize, environment: *const *mut u8) {
        // SAFETY: no thread runs yet.
        unsafe { ENVIRONMENT = environment };
    }
    keep
};

/// sanlog's answers, as `witness::Answer` has them.
const STAY: u8 = 1;
const HIDE: u8 = 2;

const AF_UNIX: u16 = 1;
const SOCK_STREAM_CLOEXEC: usize = 1 | 0o200_0000;
const MSG_DONTWAIT: usize = 0x40;
const MSG_NOSIGNAL: usize = 0x4000;
const SHUT_WR: usize = 1;
const EAGAIN: usize = 11;

/// The start of a `struct link_map`.
#[repr(C)]
pub struct LinkMap {
    address: usize,
    name: *const c_char,
}

/// The loader's first call. To answer 0 is to be unloaded.
#[unsafe(no_mangle)]
pub extern "C" fn la_version(version: c_uint) -> c_uint {
    let answer = call(null(), 0);
    if answer == HIDE {
        hide();
    }
    if answer == STAY { version } else { 0 }
}

/// Renames `LD_AUDIT`, so that the programs which this process starts do not load this library.
fn hide() {
    // SAFETY: the environment is a list of strings that ends with a null, and no thread runs yet.
    // Each comparison stops at the first byte that differs, and so within its string.
    unsafe {
        let mut variable = ENVIRONMENT;
        while !variable.is_null() && !(*variable).is_null() {
            let mut name = b"LD_AUDIT=".iter().enumerate();
            if name.all(|(at, &byte)| read_volatile((*variable).add(at)) == byte) {
                **variable = b'_';
            }
            variable = variable.add(1);
        }
    }
}

/// The loader's call for each library.
///
/// # Safety
///
/// `library` is the loader's own, whose name ends with a zero.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn la_objopen(library: &LinkMap, _space: isize, _cookie: usize) -> c_uint {
    let mut length = 0;
    // SAFETY: it stops at the zero. A plain read would be compiled into a call of `strlen`.
    while unsafe { read_volatile(library.name.add(length)) } != 0 {
        length += 1;
    }
    if length > 0 {
        call(library.name, length);
    }
    0
}

/// Sends the id of this process and `length` bytes of `text`. It gives sanlog's answer.
fn call(text: *const c_char, length: usize) -> u8 {
    let (mut answer, mut core) = (0_u8, 0_u32);
    // SAFETY: each pointer comes with the size of what it points to. When there is no socket, or
    // sanlog has ended, every call just fails.
    unsafe {
        let pid = system(GETPID, [0; 4]) as u32;
        let socket = system(SOCKET, [AF_UNIX.into(), SOCK_STREAM_CLOEXEC, 0, 0]);
        system(GETCPU, [&raw mut core as usize, 0, 0, 0]);
        let address = &raw const SANLOG[core as usize % LANES];
        system(CONNECT, [socket, address as usize, size_of::<Address>(), 0]);
        system(SENDTO, [socket, &raw const pid as usize, size_of::<u32>(), MSG_NOSIGNAL]);
        if length > 0 {
            system(SENDTO, [socket, text as usize, length, MSG_NOSIGNAL]);
        }
        system(SHUTDOWN, [socket, SHUT_WR, 0, 0]);
        // A process that sleeps would be woken on another core.
        for turn in 0.. {
            let flags = if turn < YIELDS { MSG_DONTWAIT } else { 0 };
            let result = system(RECVFROM, [socket, &raw mut answer as usize, 1, flags]);
            if result.wrapping_neg() != EAGAIN {
                break;
            }
            system(SCHED_YIELD, [0; 4]);
        }
        system(CLOSE, [socket, 0, 0, 0]);
    }
    answer
}

/// The number of a system call on x86-64 and on AArch64.
type Numbers = [usize; 2];

const CLOSE: Numbers = [3, 57];
const SCHED_YIELD: Numbers = [24, 124];
const GETPID: Numbers = [39, 172];
const SOCKET: Numbers = [41, 198];
const CONNECT: Numbers = [42, 203];
const SENDTO: Numbers = [44, 206];
const RECVFROM: Numbers = [45, 207];
const SHUTDOWN: Numbers = [48, 210];
const GETCPU: Numbers = [309, 168];

#[cfg(target_arch = "x86_64")]
unsafe fn system([mut result, _]: Numbers, [a, b, c, d]: [usize; 4]) -> usize {
    // SAFETY: the caller answers for the arguments.
    unsafe {
        asm!("syscall", inout("rax") result, in("rdi") a, in("rsi") b, in("rdx") c, in("r10") d,
            in("r8") 0_usize, in("r9") 0_usize, out("rcx") _, out("r11") _);
    }
    result
}

#[cfg(target_arch = "aarch64")]
unsafe fn system([_, number]: Numbers, [mut result, b, c, d]: [usize; 4]) -> usize {
    // SAFETY: the caller answers for the arguments.
    unsafe {
        asm!("svc 0", in("x8") number, inout("x0") result, in("x1") b, in("x2") c, in("x3") d,
            in("x4") 0_usize, in("x5") 0_usize);
    }
    result
}

/// Nothing here can panic.
#[panic_handler]
fn panic(_: &core::panic::PanicInfo<'_>) -> ! {
    loop {}
}
