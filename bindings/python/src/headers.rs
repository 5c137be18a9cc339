//! Reads headers out of the containers that Python's frameworks hand out.

use hookstamp::scheme::is_same_name;
use hookstamp::{Error, ErrorCode, Scheme};
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::pybacked::{PyBackedBytes, PyBackedStr};
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyBytes, PyDict, PyFloat, PyInt, PyList, PyString, PyTuple};
use smallvec::SmallVec;

use crate::errors::{exception, invalid_argument, wrong_type};

/// A header's name or value. It owns or pins its bytes, so it can be read without the GIL.
#[derive(Debug)]
pub(crate) enum Text<'a> {
    Borrowed(&'a str),
    Str(PyBackedStr),
    Bytes(PyBackedBytes),
    Owned(Vec<u8>),
}

impl AsRef<[u8]> for Text<'_> {
    #[inline]
    fn as_ref(&self) -> &[u8] {
        match self {
            Self::Borrowed(text) => text.as_bytes(),
            Self::Str(text) => text.as_bytes(),
            Self::Bytes(bytes) => bytes,
            Self::Owned(bytes) => bytes,
        }
    }
}

pub(crate) type Pairs<'a> = SmallVec<(Text<'a>, Text<'a>), 4>;

/// The headers to keep out of a container.
pub(crate) struct Wanted {
    names: Names,
    /// One bit for each length of name, which turns most other headers away in one step.
    lengths: u64,
    /// The same names as WSGI spells them, made on first use.
    environ_keys: PyOnceLock<Vec<Py<PyString>>>,
}

#[derive(Debug)]
enum Names {
    OfScheme(Scheme),
    Listed(Vec<String>),
}

impl Wanted {
    pub(crate) fn by_verifier(scheme: &Scheme) -> Self {
        Self::new(Names::OfScheme(scheme.clone()))
    }

    pub(crate) fn by_receiver(scheme: &Scheme) -> Self {
        Self::new(Names::Listed(hookstamp::receipt::header_names(scheme)))
    }

    fn new(names: Names) -> Self {
        let mut wanted = Self { names, lengths: 0, environ_keys: PyOnceLock::new() };
        wanted.lengths = wanted.names().iter().fold(0, |bits, name| bits | 1 << (name.len() % 64));
        wanted
    }

    #[inline]
    fn names(&self) -> &[String] {
        match &self.names {
            Names::OfScheme(scheme) => scheme.header_names(),
            Names::Listed(names) => names,
        }
    }

    #[inline(always)]
    fn find(&self, name: &[u8]) -> Option<&str> {
        if self.lengths & 1 << (name.len() % 64) == 0 {
            return None;
        }
        let names = self.names();
        names.iter().find(|known| is_same_name(known.as_bytes(), name)).map(String::as_str)
    }

    fn environ_keys(&self, py: Python<'_>) -> impl Iterator<Item = (&String, &Py<PyString>)> {
        let names = self.names();
        let keys = self.environ_keys.get_or_init(py, || {
            names.iter().map(|name| PyString::new(py, &environ_key(name)).unbind()).collect()
        });
        names.iter().zip(keys)
    }
}

fn environ_key(name: &str) -> String {
    let key = name.to_ascii_uppercase().replace('-', "_");
    match key.as_str() {
        "CONTENT_TYPE" | "CONTENT_LENGTH" => key,
        _ => format!("HTTP_{key}"),
    }
}

/// How the bytes on the wire became a `str`.
#[derive(Clone, Copy, PartialEq)]
enum Decoded {
    Utf8,
    /// WSGI, Django and `http.server` give one character for each byte.
    Latin1,
}

enum Container<'py> {
    Dict(Bound<'py, PyDict>),
    Environ(Bound<'py, PyDict>),
    /// Django keeps `(name, value)` pairs as the values of a dict.
    DictOfPairs(Bound<'py, PyDict>),
    Pairs(Bound<'py, PyList>, Decoded),
}

pub(crate) struct Headers<'py>(Container<'py>);

impl<'py> Headers<'py> {
    #[inline]
    pub(crate) fn of(value: &Bound<'py, PyAny>) -> PyResult<Self> {
        let Ok(dict) = value.cast_exact::<PyDict>() else { return container(value).map(Self) };
        // No header has a dot in a name like this, so a sender cannot make a dict look like one.
        Ok(Self(match dict.get_item(intern!(value.py(), "wsgi.input"))? {
            Some(input) if !is_text(&input) => Container::Environ(dict.clone()),
            _ => Container::Dict(dict.clone()),
        }))
    }

    /// The headers that verifying reads.
    #[inline]
    pub(crate) fn select<'a>(&self, wanted: &'a Wanted, pairs: &mut Pairs<'a>) -> PyResult<()> {
        if let Container::Environ(environ) = &self.0 {
            for (name, key) in wanted.environ_keys(environ.py()) {
                if let Some(value) = environ.get_item(key)? {
                    push(pairs, &|| Ok(Text::Borrowed(name)), value, Decoded::Latin1)?;
                }
            }
            return Ok(());
        }
        self.each(|name, value, decoded| match name_bytes(&name).and_then(|n| wanted.find(n)) {
            Some(name) => push(pairs, &|| Ok(Text::Borrowed(name)), value, decoded),
            None => Ok(()),
        })
    }

    /// Every header that can be read.
    pub(crate) fn all(&self) -> PyResult<Pairs<'static>> {
        let is_environ = matches!(self.0, Container::Environ(_));
        let mut pairs = Pairs::with_capacity(16);
        self.each(|name, value, decoded| {
            let Some(bytes) = name_bytes(&name) else { return Ok(()) };
            // An odd value under a name that the scheme does not read is no concern of ours.
            let _ = match is_environ.then(|| name_in_environ(bytes)) {
                Some(Some(name)) => {
                    push(&mut pairs, &|| Ok(Text::Owned(name.clone())), value, decoded)
                }
                Some(None) => Ok(()),
                None => push(&mut pairs, &|| line_of(name.clone(), Decoded::Utf8), value, decoded),
            };
            Ok(())
        })?;
        Ok(pairs)
    }

    #[inline]
    fn each(
        &self,
        mut visit: impl FnMut(Bound<'py, PyAny>, Bound<'py, PyAny>, Decoded) -> PyResult<()>,
    ) -> PyResult<()> {
        match &self.0 {
            Container::Dict(dict) => {
                each_item(dict, |name, value| visit(name, value, Decoded::Utf8))
            }
            Container::Environ(environ) => {
                each_item(environ, |name, value| visit(name, value, Decoded::Latin1))
            }
            Container::DictOfPairs(dict) => {
                each_item(dict, |name, pair| visit(name, split_pair(&pair)?.1, Decoded::Latin1))
            }
            Container::Pairs(list, decoded) => list.iter().try_for_each(|pair| {
                let (name, value) = split_pair(&pair)?;
                visit(name, value, *decoded)
            }),
        }
    }
}

#[inline]
fn each_item<'py>(
    dict: &Bound<'py, PyDict>,
    mut visit: impl FnMut(Bound<'py, PyAny>, Bound<'py, PyAny>) -> PyResult<()>,
) -> PyResult<()> {
    // `try_for_each` locks the dict on free-threaded Python, where a `for` loop would not.
    dict.iter().try_for_each(|(key, value)| visit(key, value))
}

/// Finds the quickest way into anything but a plain dict. Frameworks are told by class name, so
/// none is imported; if one changes inside, `items()` still reads it.
fn container<'py>(value: &Bound<'py, PyAny>) -> PyResult<Container<'py>> {
    let py = value.py();
    if let Ok(list) = value.cast::<PyList>() {
        return Ok(Container::Pairs(list.clone(), Decoded::Utf8));
    }
    if let Ok(dict) = value.cast::<PyDict>() {
        return Ok(Container::Dict(dict.clone()));
    }
    let dict_at = |name| value.getattr(name).ok().and_then(|dict| dict.cast_into::<PyDict>().ok());
    let list_at = |name| value.getattr(name).ok().and_then(|list| list.cast_into::<PyList>().ok());
    let class = value.get_type().name()?;
    let (shortcut, decoded) = match class.to_str()? {
        "EnvironHeaders" => {
            (dict_at(intern!(py, "environ")).map(Container::Environ), Decoded::Latin1)
        }
        "HttpHeaders" => {
            (dict_at(intern!(py, "_store")).map(Container::DictOfPairs), Decoded::Latin1)
        }
        "Headers" | "MutableHeaders" => {
            let pairs = list_at(intern!(py, "_list")).filter(holds_pairs);
            (pairs.map(|pairs| Container::Pairs(pairs, Decoded::Utf8)), Decoded::Utf8)
        }
        "HTTPMessage" => (None, Decoded::Latin1),
        _ => (None, Decoded::Utf8),
    };
    if let Some(container) = shortcut {
        return Ok(container);
    }
    let refuse = || wrong_type("headers", "a mapping or a list of (name, value) pairs", value);
    if is_text(value) {
        return Err(refuse());
    }
    let pairs = match value.getattr_opt(intern!(py, "items"))? {
        Some(items) => items.call0().map_err(|_| refuse())?,
        None => value.clone(),
    };
    // A list can be read twice, which a generator cannot.
    let list = py.get_type::<PyList>().call1((pairs,)).map_err(|_| refuse())?;
    Ok(Container::Pairs(list.cast_into()?, decoded))
}

/// Starlette and Werkzeug keep pairs in `_list`; httpx keeps triples there.
fn holds_pairs(list: &Bound<'_, PyList>) -> bool {
    list.get_item(0).is_ok_and(|first| first.len().is_ok_and(|length| length == 2))
}

fn is_text(value: &Bound<'_, PyAny>) -> bool {
    value.is_instance_of::<PyString>() || value.is_instance_of::<PyBytes>()
}

#[inline]
fn split_pair<'py>(pair: &Bound<'py, PyAny>) -> PyResult<(Bound<'py, PyAny>, Bound<'py, PyAny>)> {
    if let Ok(tuple) = pair.cast::<PyTuple>()
        && let [name, value] = tuple.as_slice()
    {
        return Ok((name.clone(), value.clone()));
    }
    match pair.cast::<PyList>() {
        Ok(list) if list.len() == 2 => Ok((list.get_item(0)?, list.get_item(1)?)),
        _ => Err(invalid_argument(pair.py(), "each header must be a (name, value) pair")),
    }
}

#[inline(always)]
fn name_bytes<'a>(name: &'a Bound<'_, PyAny>) -> Option<&'a [u8]> {
    match name.cast::<PyString>() {
        Ok(text) => text.to_str().ok().map(str::as_bytes),
        Err(_) => name.cast::<PyBytes>().ok().map(|bytes| bytes.as_bytes()),
    }
}

fn name_in_environ(key: &[u8]) -> Option<Vec<u8>> {
    let name = match key {
        b"CONTENT_TYPE" | b"CONTENT_LENGTH" => key,
        _ => key.strip_prefix(b"HTTP_")?,
    };
    let spell = |byte: &u8| if *byte == b'_' { b'-' } else { byte.to_ascii_lowercase() };
    Some(name.iter().map(spell).collect())
}

/// Adds one pair for each line of a header.
#[inline]
fn push<'a>(
    pairs: &mut Pairs<'a>,
    name: &impl Fn() -> PyResult<Text<'a>>,
    value: Bound<'_, PyAny>,
    decoded: Decoded,
) -> PyResult<()> {
    if value.is_instance_of::<PyList>() || value.is_instance_of::<PyTuple>() {
        for line in value.try_iter()? {
            pairs.push((name()?, line_of(line?, decoded)?));
        }
    } else if !value.is_none() {
        pairs.push((name()?, line_of(value, decoded)?));
    }
    Ok(())
}

#[inline]
fn line_of(value: Bound<'_, PyAny>, decoded: Decoded) -> PyResult<Text<'static>> {
    let py = value.py();
    if let Ok(string) = value.cast::<PyString>() {
        return match PyBackedStr::try_from(string.clone()) {
            Ok(text) if decoded == Decoded::Utf8 || text.is_ascii() => Ok(Text::Str(text)),
            // Wider characters come from a test client, which skipped the wire.
            Ok(text) => Ok(latin1(&text).map_or(Text::Str(text), Text::Owned)),
            Err(_) => unescape_surrogates(string),
        };
    }
    if let Ok(bytes) = value.extract::<PyBackedBytes>() {
        return Ok(Text::Bytes(bytes));
    }
    if value.is_exact_instance_of::<PyInt>() || value.is_exact_instance_of::<PyFloat>() {
        let digits =
            value.str().map_err(|_| invalid_argument(py, "a header is too large a number"))?;
        return Ok(Text::Str(digits.try_into()?));
    }
    Err(wrong_type("a header's value", "a str, bytes or a list of them", &value))
}

fn latin1(text: &str) -> Option<Vec<u8>> {
    text.chars().map(|character| u8::try_from(character).ok()).collect()
}

/// aiohttp keeps bytes that are not UTF-8 as lone surrogates.
fn unescape_surrogates(string: &Bound<'_, PyString>) -> PyResult<Text<'static>> {
    let py = string.py();
    let encode = py.get_type::<PyString>().getattr(intern!(py, "encode"))?;
    let bytes = encode.call1((string, "utf-8", "surrogateescape")).map_err(|_| {
        exception(py, &Error::new(ErrorCode::MalformedHeader, "a header holds a lone surrogate"))
    })?;
    Ok(Text::Bytes(bytes.extract()?))
}
