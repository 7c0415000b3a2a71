//! Talks to sanlog.

use core::sync::atomic::Ordering::Relaxed;

use crate::state::{GAPS, State, pid};
use crate::system::{
    AF_UNIX, Address, CLOSE, CONNECT, MSG_NOSIGNAL, RECVFROM, SENDTO, SOCK_STREAM_CLOEXEC, SOCKET,
    system,
};
use crate::trampolines;
use crate::wire::{self, Block, Briefing, End, LONGEST_CONTENT, Load, Words};

const MSG_WAITALL: usize = 0x100;
const EINTR: isize = 4;

static mut SANLOG: Address = Address::PLACEHOLDER;

/// When sanlog is not there, nothing is sent and nothing comes.
struct Link(usize);

impl Link {
    fn open(message: u64) -> Self {
        // SAFETY: the address comes with its size.
        let link = unsafe {
            let socket = system(SOCKET, [AF_UNIX.into(), SOCK_STREAM_CLOEXEC]);
            system(CONNECT, [socket, &raw const SANLOG as usize, size_of::<Address>()]);
            Self(socket)
        };
        link.send(&message);
        link
    }

    fn send(&self, value: &impl Words) {
        let (mut words, mut count) = ([0; 32], 0);
        value.put(&mut |word| (words[count], count) = (word, count + 1));
        self.send_bytes(words.as_ptr() as usize, 8 * count);
    }

    fn send_bytes(&self, mut address: usize, mut length: usize) {
        while length > 0 {
            // SAFETY: the kernel checks what it reads.
            match unsafe { system(SENDTO, [self.0, address, length, MSG_NOSIGNAL]) } as isize {
                sent @ 1.. => (address, length) = (address + sent as usize, length - sent as usize),
                error if error == -EINTR => {}
                _ => return,
            }
        }
    }

    fn receive<T: Words>(&self) -> Option<T> {
        T::take(&mut || loop {
            let mut word = 0_u64;
            // SAFETY: the address comes with its size.
            let count =
                unsafe { system(RECVFROM, [self.0, &raw mut word as usize, 8, MSG_WAITALL]) };
            if count as isize != -EINTR {
                return (count == 8).then_some(word);
            }
        })
    }
}

impl Drop for Link {
    fn drop(&mut self) {
        // SAFETY: the descriptor is this link's own.
        unsafe { system(CLOSE, [self.0]) };
    }
}

/// Asks about a file that was just loaded. `note_slot` gets each of its slots.
pub(crate) fn ask(base: u64, name: &[u8], mut note_slot: impl FnMut(u64)) -> Option<Briefing> {
    let link = Link::open(wire::LOAD);
    link.send(&Load { base, name: name.len() as u64 });
    link.send_bytes(name.as_ptr() as usize, name.len());
    let briefing: Briefing = link.receive()?;
    (0..briefing.slots).try_for_each(|_| link.receive().map(&mut note_slot))?;
    Some(briefing)
}

/// Tells what was noted, and then of each block that sanlog asks for.
pub(crate) fn report(state: &mut State) -> Option<()> {
    let link = Link::open(wire::END);
    let [modules, functions] = [state.modules.len(), state.functions.len()].map(|it| it as u64);
    let (status, gaps) = (state.status, GAPS.load(Relaxed));
    link.send(&End {
        pid: pid(),
        status,
        gaps,
        own_code: trampolines::own_code(),
        modules,
        functions,
    });
    state.modules.iter().for_each(|module| link.send(module));
    state.functions.iter().for_each(|function| link.send(function));
    loop {
        let block = state.heap.find(link.receive()?).map_or(Block::default(), |entry| entry.block);
        link.send(&block);
        link.send_bytes(block.address as usize, block.size.min(LONGEST_CONTENT) as usize);
    }
}
