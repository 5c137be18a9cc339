//! `Engine::verify` for Kotlin, in one block of its memory. The other end is `Packed.kt`.
//!
//! JNA copies each record or slice by reflection, and a method costs a second call for its handle.
//! On a 0.5 KB body, `com.standardwebhooks` is four times as fast as the plain call, and still ahead
//! of this one made safe as a method or with a `&mut [u8]`. `make bench-kotlin` times the plain one.
//!
//! The block holds its own size, the engine's address, the time, the URL, the method, the body and
//! the headers. The reply replaces them. Each value is in uniffi's own encoding.

use std::{ptr, slice};

use hookstamp::{Request, Result, unix_seconds};
use uniffi::{Lift, Lower};

use crate::UniFfiTag;
use crate::event::Accepted;
use crate::failure::Fault;
use crate::webhook::Engine;

#[derive(Debug, uniffi::Enum)]
pub(crate) enum Reply {
    Passed { accepted: Accepted },
    Failed { fault: Fault },
}

#[uniffi::export]
impl Engine {
    fn address(&self) -> i64 {
        ptr::from_ref(self).expose_provenance() as i64
    }
}

/// Gives false if the reply does not fit in the block.
#[uniffi::export]
fn verify_packed(address: i64) -> bool {
    let start = ptr::with_exposed_provenance_mut::<u8>(address as usize);
    // SAFETY: `Packed.kt` lends a block that starts with its size, and leaves it alone until we
    // return. uniffi places the same trust in it for a `&mut [u8]`.
    let block = unsafe {
        let size = u32::from_be(start.cast::<u32>().read_unaligned());
        slice::from_raw_parts_mut(start, size as usize)
    };
    let mut rest = &block[size_of::<u32>()..];
    // SAFETY: this came from `Engine::address`, and `Packed.kt` holds the engine until we return.
    let engine: &Engine =
        unsafe { &*ptr::with_exposed_provenance(read::<i64>(&mut rest) as usize) };

    let reply = match engine.unpack_and_verify(rest) {
        Ok(accepted) => Reply::Passed { accepted },
        Err(error) => Reply::Failed { fault: error.into() },
    };
    let mut bytes = Vec::with_capacity(256);
    <Reply as Lower<UniFfiTag>>::write(reply, &mut bytes);
    block.get_mut(..bytes.len()).map(|room| room.copy_from_slice(&bytes)).is_some()
}

impl Engine {
    fn unpack_and_verify(&self, mut rest: &[u8]) -> Result<Accepted> {
        let now: f64 = read(&mut rest);
        let url: Option<String> = read(&mut rest);
        let method: Option<String> = read(&mut rest);
        let body = borrow(&mut rest);
        let count: u32 = read(&mut rest);
        let headers = Vec::from_iter((0..count).map(|_| (borrow(&mut rest), borrow(&mut rest))));
        let (url, method) = (url.as_deref(), method.as_deref());
        let request = Request { body, headers: &headers, url, method };
        Ok(self.accepted(&self.0.verify_request(&request, unix_seconds(now)?)?))
    }
}

fn read<T: Lift<UniFfiTag>>(rest: &mut &[u8]) -> T {
    T::try_read(rest).expect("the package wrote a value")
}

/// Reads bytes without the copy that [`read`] would make.
fn borrow<'a>(rest: &mut &'a [u8]) -> &'a [u8] {
    let length = read::<u32>(rest) as usize;
    rest.split_off(..length).expect("the package wrote that many bytes")
}
