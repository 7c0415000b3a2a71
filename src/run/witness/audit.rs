//! The library that glibc's loader runs in each process under `sanlog run`, through `LD_AUDIT`.
//!
//! It calls sanlog before any code of the program has run, and waits for the answer. Then the
//! loader unloads it, unless the answer asks to hear of the libraries that the process loads.
//!
//! This file is a crate of its own, which `build.rs` compiles. It needs no C library, so that it
//! adds none to the process.

#![no_std]

#[allow(dead_code)]
mod system;

use core::ffi::c_uint;
use core::ptr::{null, read_volatile};

use system::*;

static mut SANLOG: [Address; LANES] = [Address::PLACEHOLDER; LANES];

/// As `witness::socket` has it.
const LANES: usize = 8;
/// How often a call gives up its core before it sleeps for the answer.
const YIELDS: usize = 64;

static mut ARGUMENTS: usize = 0;
static mut ENVIRONMENT: *const *mut u8 = null();

/// glibc gives a constructor the environment, and runs it before `la_version`.
#[used]
#[unsafe(link_section = ".init_array")]
static CONSTRUCTOR: extern "C" fn(usize, usize, *const *mut u8) = {
    extern "C" fn keep(_count: usize, arguments: usize, environment: *const *mut u8) {
        // SAFETY: no thread runs yet.
        unsafe { (ARGUMENTS, ENVIRONMENT) = (arguments, environment) };
    }
    keep
};

/// sanlog's answers, as `witness::Answer` has them.
const STAY: u8 = 1;
const HIDE: u8 = 2;

const MSG_DONTWAIT: usize = 0x40;
const SHUT_WR: usize = 1;
const EAGAIN: usize = 11;

/// The loader's first call. To answer 0 is to be unloaded.
#[unsafe(no_mangle)]
pub extern "C" fn la_version(version: c_uint) -> c_uint {
    let answer = call(&[]);
    if answer == HIDE {
        hide();
    } else if answer > HIDE {
        restart(answer);
    }
    if answer == STAY { version } else { 0 }
}

/// Starts the program again with 2 to this `power` of bytes for static thread-local storage.
fn restart(power: u8) -> Option<()> {
    const LONGEST: usize = 4096;
    const AT_FDCWD: usize = -100_isize as usize;
    const MORE: &[u8] = b":glibc.rtld.optional_static_tls=0x00000000";
    static mut BUFFERS: [[u8; LONGEST]; 2] = [[0; LONGEST]; 2];
    let entry = find(b"GLIBC_TUNABLES=")?;
    // SAFETY: the variable is read up to its zero, and each buffer keeps its last byte for one. The
    // old variable is put back if the program does not start.
    unsafe {
        let (old, buffers) = (*entry, &raw mut BUFFERS);
        let [tunables, program] = &mut *buffers;
        let users = (0..LONGEST - MORE.len() - 1)
            .map(|at| read_volatile(old.add(at)))
            .take_while(|&it| it != 0);
        let length = tunables
            .iter_mut()
            .zip(users.chain(MORE.iter().copied()))
            .map(|(to, byte)| *to = byte)
            .count();
        *tunables.get_mut(length - 1 - usize::from(power % 32 / 4))? += 1 << (power % 4);
        *entry = tunables.as_mut_ptr();
        let program = program.as_mut_ptr() as usize;
        system(READLINKAT, [AT_FDCWD, c"/proc/self/exe".as_ptr() as usize, program, LONGEST - 1]);
        system(EXECVE, [program, ARGUMENTS, ENVIRONMENT as usize]);
        *entry = old;
    }
    None
}

/// Renames `LD_AUDIT`, so that the programs which this process starts do not load this library.
fn hide() {
    if let Some(entry) = find(b"LD_AUDIT=") {
        // SAFETY: the variable is this process's own, and no thread runs yet.
        unsafe { **entry = b'_' };
    }
}

/// The entry of the environment that begins with `start`.
fn find(start: &[u8]) -> Option<*mut *mut u8> {
    // SAFETY: the environment is a list of strings that ends with a null, and no thread runs yet.
    // Each comparison stops at the first byte that differs, and so within its string.
    unsafe {
        let mut entry = Some(ENVIRONMENT.cast_mut()).filter(|it| !it.is_null())?;
        while !(*entry).is_null() {
            if start.iter().enumerate().all(|(at, &byte)| read_volatile((*entry).add(at)) == byte) {
                return Some(entry);
            }
            entry = entry.add(1);
        }
    }
    None
}

/// The loader's call for each library.
///
/// # Safety
///
/// `library` is the loader's own, whose name ends with a zero.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn la_objopen(library: &LinkMap, _space: isize, _cookie: usize) -> c_uint {
    // SAFETY: the caller answers for it.
    let name = unsafe { library.name() };
    if !name.is_empty() {
        call(name);
    }
    0
}

/// Sends the id of this process and `text`. It gives sanlog's answer.
fn call(text: &[u8]) -> u8 {
    let (mut answer, mut core) = (0_u8, 0_u32);
    // SAFETY: each pointer comes with the size of what it points to. When there is no socket, or
    // sanlog has ended, every call just fails.
    unsafe {
        let pid = system(GETPID, []) as u32;
        let socket = system(SOCKET, [AF_UNIX.into(), SOCK_STREAM_CLOEXEC]);
        system(GETCPU, [&raw mut core as usize]);
        let address = &raw const SANLOG[core as usize % LANES];
        system(CONNECT, [socket, address as usize, size_of::<Address>()]);
        system(SENDTO, [socket, &raw const pid as usize, size_of::<u32>(), MSG_NOSIGNAL]);
        if !text.is_empty() {
            system(SENDTO, [socket, text.as_ptr() as usize, text.len(), MSG_NOSIGNAL]);
        }
        system(SHUTDOWN, [socket, SHUT_WR]);
        // A process that sleeps would be woken on another core.
        for turn in 0.. {
            let flags = if turn < YIELDS { MSG_DONTWAIT } else { 0 };
            let result = system(RECVFROM, [socket, &raw mut answer as usize, 1, flags]);
            if result.wrapping_neg() != EAGAIN {
                break;
            }
            system(SCHED_YIELD, []);
        }
        system(CLOSE, [socket]);
    }
    answer
}

/// Nothing here can panic.
#[panic_handler]
fn panic(_: &core::panic::PanicInfo<'_>) -> ! {
    loop {}
}
