//! The code that a traced call passes through.
//!
//! A trampoline does not know its function's type. So it saves every register that can hold an
//! argument, and gives the function a copy of the top of the caller's stack.

use core::mem::offset_of;

use crate::calls::{Call, enter, leave};
use crate::wire::Span;

pub(crate) const TRAMPOLINES: usize = 8192;
const TRAMPOLINE_SIZE: usize = 16;
/// How many words of arguments a function can take on the stack.
const STACK_WORDS: usize = 64;
/// How much of the stack is cleared after a call. What a library left there would else turn up in
/// the program's variables.
const CLEARED_WORDS: usize = 512;

/// A trampoline's part of the stack.
#[repr(C)]
pub(crate) struct Frame {
    pub(crate) stack: [u64; STACK_WORDS],
    pub(crate) registers: [u64; 6],
    pub(crate) rax: u64,
    pub(crate) rdx: u64,
    r10: u64,
    pub(crate) function: u64,
    vectors: [[u64; 2]; 8],
    pub(crate) call: Call,
}

/// With the return address, it keeps the stack aligned.
const FRAME: usize = size_of::<Frame>().next_multiple_of(16) + 8;

impl Frame {
    /// Where the caller's return address lies.
    pub(crate) fn end(&self) -> u64 {
        (&raw const *self as usize + FRAME) as u64
    }
}

unsafe extern "C" {
    safe fn sanlog_trampolines();
    // The linker defines these.
    safe fn __ehdr_start();
    safe fn _etext();
}

/// It has the trampolines, and all other code of this library.
pub(crate) fn own_code() -> Span {
    Span { start: __ehdr_start as *const () as u64, end: _etext as *const () as u64 }
}

pub(crate) fn address_of(function: u32) -> u64 {
    sanlog_trampolines as *const () as u64 + u64::from(function - 1) * TRAMPOLINE_SIZE as u64
}

core::arch::global_asm!(
    ".globl sanlog_trampolines; .hidden sanlog_trampolines, __ehdr_start, _etext",
    // UBSan reads the bytes before a function.
    ".balign {size}; .fill {size}, 1, 0xcc",
    "sanlog_trampolines: .cfi_startproc",
    ".set sanlog_number, 1",
    ".rept {trampolines}",
    "   endbr64; mov r11d, offset sanlog_number; jmp 2f",
    "   .balign {size}; .set sanlog_number, sanlog_number + 1",
    ".endr",
    "2: sub rsp, {frame}; .cfi_adjust_cfa_offset {frame}",
    "   .set sanlog_at, {registers}",
    "   .irp r, rdi, rsi, rdx, rcx, r8, r9",
    "       mov [rsp + sanlog_at], \\r; .set sanlog_at, sanlog_at + 8",
    "   .endr",
    "   mov [rsp + {rax}], rax; mov [rsp + {r10}], r10; mov [rsp + {function}], r11",
    "   .irp n, 0, 1, 2, 3, 4, 5, 6, 7",
    "       movups [rsp + {vectors} + 16 * \\n], xmm\\n",
    "   .endr",
    "   mov rdi, rsp; lea rsi, [rsp + {frame} + 8]; mov ecx, {stack_words}; rep movsq",
    "   mov rdi, rsp; call {enter}; mov r11, rax",
    "   .set sanlog_at, {registers}",
    "   .irp r, rdi, rsi, rdx, rcx, r8, r9",
    "       mov \\r, [rsp + sanlog_at]; .set sanlog_at, sanlog_at + 8",
    "   .endr",
    "   .irp n, 0, 1, 2, 3, 4, 5, 6, 7",
    "       movups xmm\\n, [rsp + {vectors} + 16 * \\n]",
    "   .endr",
    "   mov rax, [rsp + {rax}]; mov r10, [rsp + {r10}]",
    "   cmp qword ptr [rsp + {function}], 0; jne 3f",
    // The call is not traced after all.
    "   add rsp, {frame}; .cfi_adjust_cfa_offset -{frame}",
    "   jmp r11; .cfi_adjust_cfa_offset {frame}",
    "3: call r11",
    "   mov [rsp + {rax}], rax; mov [rsp + {rdx}], rdx",
    "   movups [rsp + {vectors}], xmm0; movups [rsp + {vectors} + 16], xmm1",
    "   mov rdi, rsp; call {leave}",
    "   mov r11, [rsp + {rax}]; mov rdx, [rsp + {rdx}]",
    "   movups xmm0, [rsp + {vectors}]; movups xmm1, [rsp + {vectors} + 16]",
    "   lea rdi, [rsp - 8 * {cleared}]; mov ecx, {cleared} + {frame} / 8; xor eax, eax; rep stosq",
    "   .irp r, edi, esi, r8d, r9d, r10d",
    "       xor \\r, \\r",
    "   .endr",
    "   mov rax, r11",
    "   add rsp, {frame}; .cfi_adjust_cfa_offset -{frame}",
    "   ret; .cfi_endproc",
    trampolines = const TRAMPOLINES,
    size = const TRAMPOLINE_SIZE,
    frame = const FRAME,
    stack_words = const STACK_WORDS,
    cleared = const CLEARED_WORDS,
    registers = const offset_of!(Frame, registers),
    rax = const offset_of!(Frame, rax),
    rdx = const offset_of!(Frame, rdx),
    r10 = const offset_of!(Frame, r10),
    function = const offset_of!(Frame, function),
    vectors = const offset_of!(Frame, vectors),
    enter = sym enter,
    leave = sym leave,
);
