//! `Engine::verify` for Kotlin, in one block of its memory. The other end is `Packed.kt`.
//!
//! JNA copies each record or slice that uniffi passes by reflection, and each further argument
//! costs too. On a 0.5 KB body the plain call takes four times as long as `com.standardwebhooks`,
//! and a safe `&mut [u8]` in place of the address one and a half times. `make bench-kotlin` times
//! the plain call beside this one.
//!
//! The block holds its own size, the time, the URL, the method, the body and the headers. The reply
//! replaces them. Each value is in uniffi's own encoding.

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
    /// Gives false if the reply does not fit in the block.
    fn verify_packed(&self, address: i64) -> bool {
        let start = ptr::with_exposed_provenance_mut::<u8>(address as usize);
        // SAFETY: `Packed.kt` lends a block that starts with its size, and leaves it alone until we
        // return. uniffi places the same trust in it for a `&mut [u8]`.
        let block = unsafe {
            let size = u32::from_be(start.cast::<u32>().read_unaligned());
            slice::from_raw_parts_mut(start, size as usize)
        };
        let reply = match self.unpack_and_verify(&block[size_of::<u32>()..]) {
            Ok(accepted) => Reply::Passed { accepted },
            Err(error) => Reply::Failed { fault: error.into() },
        };
        let mut bytes = Vec::with_capacity(256);
        <Reply as Lower<UniFfiTag>>::write(reply, &mut bytes);
        block.get_mut(..bytes.len()).map(|room| room.copy_from_slice(&bytes)).is_some()
    }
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
