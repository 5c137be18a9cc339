//! Which of a request's headers matter, so that a binding need not convert the others.
//!
//! A request reduced to its wanted headers gets the same verdict and message as the whole one.

use crate::scheme::{Role, is_same_name};
use crate::{MAX_HEADER_BYTES, Scheme};

/// A value may be cut to this many bytes or characters: it is refused for its length all the same.
pub const CUT_AT: usize = MAX_HEADER_BYTES + 1;

pub(crate) const CONTENT_ENCODING: &str = "content-encoding";

/// The headers that are read under any scheme.
const ALWAYS: [&str; 2] = ["webhook-challenge", CONTENT_ENCODING];

/// Lower-case names, listed by their length so that most other headers are passed over at once.
#[derive(Default)]
pub(crate) struct Wanted(Vec<Vec<String>>);

impl Wanted {
    fn by(scheme: &Scheme) -> Self {
        let own = scheme
            .header_names()
            .iter()
            .chain(scheme.event_header_names())
            .chain(&scheme.description().deprecated_header);
        let of_others = Scheme::built_in().iter().flat_map(Scheme::telltale_headers);
        let mut wanted = Self::default();
        own.map(String::as_str).chain(ALWAYS).chain(of_others).for_each(|name| wanted.add(name));
        wanted
    }

    fn add(&mut self, name: &str) {
        let name = name.to_ascii_lowercase();
        self.0.resize(self.0.len().max(name.len() + 1), Vec::new());
        let names = &mut self.0[name.len()];
        if !names.contains(&name) {
            names.push(name);
        }
    }

    #[inline]
    fn find(&self, length: usize, is_match: impl Fn(&[u8]) -> bool) -> Option<&str> {
        self.0.get(length)?.iter().map(String::as_str).find(|name| is_match(name.as_bytes()))
    }
}

#[doc(hidden)]
impl Scheme {
    /// The lower-case form of `name`, if that header matters under this scheme.
    #[inline]
    pub fn wanted_header(&self, name: &[u8]) -> Option<&str> {
        self.wanted().find(name.len(), |wanted| is_same_name(wanted, name))
    }

    /// The name of the header under `key` in a WSGI environ, if it matters under this scheme.
    #[inline]
    pub fn wanted_environ_key(&self, key: &[u8]) -> Option<&str> {
        let name = header_part(key)?;
        self.wanted().find(name.len(), |wanted| wanted.iter().map(spell).eq(name.iter().map(spell)))
    }

    /// In lower case, every header that matters under this scheme.
    pub fn wanted_headers(&self) -> impl Iterator<Item = &str> {
        self.wanted().0.iter().flatten().map(String::as_str)
    }

    #[inline]
    fn wanted(&self) -> &Wanted {
        self.0.wanted.get_or_init(|| Wanted::by(self))
    }

    /// The headers that show a request to be of this scheme. Of numbered ones, the first two do.
    pub(crate) fn telltale_headers(&self) -> impl Iterator<Item = &str> {
        self.0.header_sets[0].names(Role::Signature).take(2)
    }
}

/// The lower-case name of the header under `key` in a WSGI environ, or none for another entry.
pub fn name_in_environ(key: &[u8]) -> Option<Vec<u8>> {
    Some(header_part(key)?.iter().map(spell).collect())
}

fn header_part(environ_key: &[u8]) -> Option<&[u8]> {
    match environ_key {
        b"CONTENT_TYPE" | b"CONTENT_LENGTH" => Some(environ_key),
        _ => environ_key.strip_prefix(b"HTTP_"),
    }
}

/// WSGI writes capitals, and an underscore for a hyphen.
fn spell(byte: &u8) -> u8 {
    if *byte == b'_' { b'-' } else { byte.to_ascii_lowercase() }
}
