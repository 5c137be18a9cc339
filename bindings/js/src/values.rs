//! The few JavaScript values that napi-rs and wasm-bindgen spell differently, and checked numbers.

use crate::error::{Result, must_be};
pub use platform::*;

/// A string or bytes, copied out of JavaScript.
#[derive(Debug)]
pub enum Owned {
    Text(String),
    Bytes(Vec<u8>),
}

impl Owned {
    fn as_bytes(&self) -> &[u8] {
        match self {
            Self::Text(text) => text.as_bytes(),
            Self::Bytes(bytes) => bytes,
        }
    }
}

impl zeroize::Zeroize for Owned {
    fn zeroize(&mut self) {
        match self {
            Self::Text(text) => text.zeroize(),
            Self::Bytes(bytes) => bytes.zeroize(),
        }
    }
}

#[cfg(not(target_family = "wasm"))]
mod platform {
    use napi::Either;
    pub use napi::bindgen_prelude::Uint8Array;

    use super::Owned;

    #[napi_derive::napi]
    pub type TextOrBytes = Either<String, Uint8Array>;

    impl From<TextOrBytes> for Owned {
        fn from(value: TextOrBytes) -> Self {
            match value {
                Either::A(text) => Self::Text(text),
                Either::B(bytes) => Self::Bytes(bytes.to_vec()),
            }
        }
    }

    pub fn to_js(bytes: &[u8]) -> Uint8Array {
        bytes.to_vec().into()
    }
}

#[cfg(target_family = "wasm")]
mod platform {
    pub use js_sys::Uint8Array;
    use wasm_bindgen::prelude::*;

    use super::Owned;

    #[wasm_bindgen]
    extern "C" {
        #[wasm_bindgen(typescript_type = "(string | Uint8Array)")]
        pub type TextOrBytes;
    }

    impl From<TextOrBytes> for Owned {
        fn from(value: TextOrBytes) -> Self {
            match value.as_string() {
                Some(text) => Self::Text(text),
                None => Self::Bytes(value.unchecked_ref::<Uint8Array>().to_vec()),
            }
        }
    }

    pub fn to_js(bytes: &[u8]) -> Uint8Array {
        bytes.into()
    }
}

/// Names and values in turn, as in Node's `rawHeaders`.
#[derive(Debug)]
pub struct RawHeaders(Vec<Owned>);

impl From<Vec<TextOrBytes>> for RawHeaders {
    fn from(headers: Vec<TextOrBytes>) -> Self {
        Self(headers.into_iter().map(Owned::from).collect())
    }
}

impl RawHeaders {
    pub fn pairs(&self) -> Vec<(&[u8], &[u8])> {
        let lines = self.0.as_chunks().0.iter();
        lines.map(|[name, value]| (name.as_bytes(), value.as_bytes())).collect()
    }
}

/// The one form in which the core gets headers, so that WebAssembly holds one copy of its code.
pub type Pairs<'a> = [(&'a [u8], &'a [u8])];

pub fn whole(name: &str, number: f64) -> Result<i64> {
    if number.fract() == 0.0 { Ok(number as i64) } else { Err(must_be(name, "a whole number")) }
}

pub fn count(name: &str, number: f64) -> Result<usize> {
    if number >= 0.0 && number.fract() == 0.0 {
        Ok(number as usize)
    } else {
        Err(must_be(name, "a whole number, zero or more"))
    }
}
