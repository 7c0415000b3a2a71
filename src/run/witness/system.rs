//! Linux and glibc's loader, for the libraries that sanlog puts into other processes.

use core::arch::asm;
use core::ffi::c_char;

pub(crate) const AF_UNIX: u16 = 1;
pub(crate) const SOCK_STREAM_CLOEXEC: usize = 1 | 0o200_0000;
pub(crate) const MSG_NOSIGNAL: usize = 0x4000;

/// A `sockaddr_un`.
#[derive(Clone, Copy)]
#[repr(C)]
pub(crate) struct Address {
    family: u16,
    path: [u8; 108],
}

impl Address {
    /// sanlog puts a path in place of the question marks when it writes the library.
    pub(crate) const PLACEHOLDER: Self = Self { family: AF_UNIX, path: [b'?'; 108] };
}

/// The start of a `struct link_map`.
#[repr(C)]
pub struct LinkMap {
    pub(crate) base: usize,
    name: *const c_char,
}

impl LinkMap {
    /// # Safety
    ///
    /// It is the loader's own, whose name ends with a zero.
    pub(crate) unsafe fn name(&self) -> &[u8] {
        let mut length = 0;
        // SAFETY: it stops at the zero. A plain read would be compiled into a call of `strlen`.
        unsafe {
            while self.name.add(length).read_volatile() != 0 {
                length += 1;
            }
            core::slice::from_raw_parts(self.name.cast(), length)
        }
    }
}

/// The number of a system call on x86-64 and on AArch64.
type Numbers = [usize; 2];

pub(crate) const CLOSE: Numbers = [3, 57];
pub(crate) const MMAP: Numbers = [9, 222];
pub(crate) const MPROTECT: Numbers = [10, 226];
pub(crate) const SCHED_YIELD: Numbers = [24, 124];
pub(crate) const GETPID: Numbers = [39, 172];
pub(crate) const SOCKET: Numbers = [41, 198];
pub(crate) const EXECVE: Numbers = [59, 221];
pub(crate) const READLINKAT: Numbers = [267, 78];
pub(crate) const CONNECT: Numbers = [42, 203];
pub(crate) const SENDTO: Numbers = [44, 206];
pub(crate) const RECVFROM: Numbers = [45, 207];
pub(crate) const SHUTDOWN: Numbers = [48, 210];
pub(crate) const GETCPU: Numbers = [309, 168];
pub(crate) const PROCESS_VM_READV: Numbers = [310, 270];

/// The arguments that are left out are 0.
///
/// # Safety
///
/// The caller answers for the arguments.
pub(crate) unsafe fn system<const N: usize>(numbers: Numbers, arguments: [usize; N]) -> usize {
    let at = |position: usize| arguments.get(position).copied().unwrap_or(0);
    let result;
    // SAFETY: it changes no register but those named.
    unsafe {
        #[cfg(target_arch = "x86_64")]
        asm!("syscall", inout("rax") numbers[0] => result, in("rdi") at(0), in("rsi") at(1),
            in("rdx") at(2), in("r10") at(3), in("r8") at(4), in("r9") at(5), out("rcx") _, out("r11") _);
        #[cfg(target_arch = "aarch64")]
        asm!("svc 0", in("x8") numbers[1], inout("x0") at(0) => result, in("x1") at(1),
            in("x2") at(2), in("x3") at(3), in("x4") at(4), in("x5") at(5));
    }
    result
}
