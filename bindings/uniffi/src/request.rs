//! A request without its body. That is passed beside it, because a record's bytes are copied.

use hookstamp::{Headers, Request};

#[derive(Debug, uniffi::Record)]
pub(crate) struct Head {
    headers: Vec<HeaderLine>,
    url: Option<String>,
    method: Option<String>,
}

#[derive(Debug, uniffi::Record)]
pub(crate) struct HeaderLine {
    pub(crate) name: Vec<u8>,
    pub(crate) value: Vec<u8>,
}

impl HeaderLine {
    pub(crate) fn pair(&self) -> (&[u8], &[u8]) {
        (&self.name, &self.value)
    }
}

impl Head {
    pub(crate) fn with<'a>(&'a self, body: &'a [u8]) -> Request<'a, Self> {
        Request { body, headers: self, url: self.url.as_deref(), method: self.method.as_deref() }
    }
}

impl Headers for Head {
    fn pairs(&self) -> impl Iterator<Item = (&[u8], &[u8])> {
        self.headers.iter().map(HeaderLine::pair)
    }
}

/// A header's value may be cut to this many bytes or characters with no change to the verdict.
#[uniffi::export]
fn header_cut() -> i32 {
    hookstamp::headers::CUT_AT as i32
}
