//! Notices that a body is or was compressed, so that a message can say so. Nothing is inflated:
//! the body is a stranger's until it is verified.

use std::fmt;

use crate::headers::CONTENT_ENCODING;
use crate::{Error, ErrorCode, Headers, Request, escape};

/// The formats that can be told by their first bytes.
const MAGIC: [(&str, &[u8]); 2] = [("gzip", b"\x1f\x8b\x08"), ("zstd", b"\x28\xb5\x2f\xfd")];

/// It displays as a clause, such as "the body is compressed (gzip)".
#[derive(Clone, Copy, Debug)]
pub(crate) enum Compression<'a> {
    /// The body is in this coding, by its header or its first bytes.
    Applied(&'a [u8]),
    /// The header names this coding, but the body is no longer in it.
    Undone(&'static str),
}

impl<'a> Compression<'a> {
    pub(crate) fn of<H: Headers + ?Sized>(request: &Request<'a, H>) -> Option<Self> {
        if let Some((name, _)) = MAGIC.iter().find(|(_, magic)| request.body.starts_with(magic)) {
            return Some(Self::Applied(name.as_bytes()));
        }
        let coding = request.header(CONTENT_ENCODING)?;
        let is = |name: &str| coding.eq_ignore_ascii_case(name.as_bytes());
        // Some senders put their character set there.
        if ["", "identity", "utf-8", "utf8"].into_iter().any(is) {
            return None;
        }
        let recognisable = MAGIC.iter().find(|(name, _)| is(name));
        Some(recognisable.map_or(Self::Applied(coding), |(name, _)| Self::Undone(name)))
    }

    fn fix(self) -> &'static str {
        match self {
            Self::Applied(_) => {
                "if the sender signs before it compresses, decompress the body before verifying, \
                 or have the sender turn compression off"
            }
            Self::Undone(_) => {
                "if the sender signs the compressed bytes, verify those, before any parser or \
                 proxy inflates them"
            }
        }
    }
}

impl fmt::Display for Compression<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Applied(coding) => write!(f, "the body is compressed ({})", escape(coding)),
            Self::Undone(coding) => write!(f, "the body was sent as {coding}, and decompressed"),
        }
    }
}

/// Names the compression in a mismatch, since it is a likelier cause than the secret.
#[cold]
pub(crate) fn explain<H: Headers + ?Sized>(error: Error, request: &Request<H>) -> Error {
    let is_mismatch = error.code() == ErrorCode::SignatureMismatch;
    match Compression::of(request).filter(|_| is_mismatch) {
        Some(found) if error.is_unexplained() => {
            Error::mismatch(format!("no signature matches, and {found}: {}", found.fix()))
        }
        Some(found) => Error::mismatch(format!("{error}. Also, {found}")),
        None => error,
    }
}
