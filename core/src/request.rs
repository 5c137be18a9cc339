//! A request as it arrived, borrowed from whatever holds it.

use std::collections::{BTreeMap, HashMap};
use std::fmt;

use crate::headers::CUT_AT;

/// A request's headers, with names in any letter case. A repeated line is a repeated pair.
///
/// Implemented for slices, arrays and vectors of pairs, for the standard maps and, with the `http`
/// feature, for `http::HeaderMap`.
pub trait Headers {
    /// Every name and value.
    fn pairs(&self) -> impl Iterator<Item = (&[u8], &[u8])>;
}

impl<K: AsRef<[u8]>, V: AsRef<[u8]>> Headers for [(K, V)] {
    fn pairs(&self) -> impl Iterator<Item = (&[u8], &[u8])> {
        self.iter().map(|(name, value)| (name.as_ref(), value.as_ref()))
    }
}

impl<K: AsRef<[u8]>, V: AsRef<[u8]>, const N: usize> Headers for [(K, V); N] {
    fn pairs(&self) -> impl Iterator<Item = (&[u8], &[u8])> {
        self.as_slice().pairs()
    }
}

impl<K: AsRef<[u8]>, V: AsRef<[u8]>> Headers for Vec<(K, V)> {
    fn pairs(&self) -> impl Iterator<Item = (&[u8], &[u8])> {
        self.as_slice().pairs()
    }
}

impl<K: AsRef<[u8]>, V: AsRef<[u8]>, S> Headers for HashMap<K, V, S> {
    fn pairs(&self) -> impl Iterator<Item = (&[u8], &[u8])> {
        self.iter().map(|(name, value)| (name.as_ref(), value.as_ref()))
    }
}

impl<K: AsRef<[u8]>, V: AsRef<[u8]>> Headers for BTreeMap<K, V> {
    fn pairs(&self) -> impl Iterator<Item = (&[u8], &[u8])> {
        self.iter().map(|(name, value)| (name.as_ref(), value.as_ref()))
    }
}

#[cfg(feature = "http")]
impl Headers for http::HeaderMap {
    fn pairs(&self) -> impl Iterator<Item = (&[u8], &[u8])> {
        self.iter().map(|(name, value)| (name.as_ref(), value.as_bytes()))
    }
}

/// A request with its URL and method, for the schemes that sign them.
///
/// ```
/// use hookstamp::{Message, Options, Request, Scheme, Verifier};
///
/// let square = Verifier::with_options(&Scheme::named("square")?, ["key"], &Options::default())?;
/// let url = Some("https://example.com/hooks");
/// let headers = square.signer()?.sign_headers(&Message { url, ..Message::new(b"{}", 0) })?;
/// square.verify_request(&Request { url, ..Request::new(b"{}", &headers) }, 0)?;
/// # Ok::<(), hookstamp::Error>(())
/// ```
pub struct Request<'a, H: ?Sized> {
    /// The body, exactly as received.
    pub body: &'a [u8],
    /// The headers.
    pub headers: &'a H,
    /// The public URL that the sender called, with its query.
    pub url: Option<&'a str>,
    /// The method; `POST` if none is given.
    pub method: Option<&'a str>,
}

impl<'a, H: Headers + ?Sized> Request<'a, H> {
    /// A request with no URL or method.
    pub fn new(body: &'a [u8], headers: &'a H) -> Self {
        Self { body, headers, url: None, method: None }
    }

    /// The trimmed value of the first header called `name`, in any letter case. One that is
    /// over the limit of 8 KiB is cut just past it.
    pub fn header(&self, name: &str) -> Option<&'a [u8]> {
        let mut pairs = self.headers.pairs();
        let (_, value) = pairs.find(|(given, _)| given.eq_ignore_ascii_case(name.as_bytes()))?;
        Some(value.get(..CUT_AT).unwrap_or_else(|| value.trim_ascii()))
    }
}

impl<H: ?Sized> Clone for Request<'_, H> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<H: ?Sized> Copy for Request<'_, H> {}

// Headers and URLs can hold credentials, so they stay out.
impl<H: ?Sized> fmt::Debug for Request<'_, H> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Request").field("body_bytes", &self.body.len()).finish_non_exhaustive()
    }
}
