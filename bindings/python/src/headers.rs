//! Reads headers out of the containers that Python's frameworks hand out.

use std::borrow::Cow;

use hookstamp::headers::name_in_environ;
use hookstamp::{Error, ErrorCode, Scheme};
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::pybacked::{PyBackedBytes, PyBackedStr};
use pyo3::types::{PyBytes, PyDict, PyFloat, PyInt, PyList, PyString, PyTuple};

use crate::arguments::Argument;
use crate::errors::{exception, invalid_argument, wrong_type};

/// One line of a header. It owns or pins its bytes, so it can be read without the GIL.
#[derive(Debug)]
pub(crate) enum Line {
    Str(PyBackedStr),
    Bytes(PyBackedBytes),
    Owned(Vec<u8>),
}

impl AsRef<[u8]> for Line {
    fn as_ref(&self) -> &[u8] {
        match self {
            Self::Str(text) => text.as_bytes(),
            Self::Bytes(bytes) => bytes,
            Self::Owned(bytes) => bytes,
        }
    }
}

pub(crate) type Pairs<'a> = Vec<(Cow<'a, [u8]>, Line)>;

/// The headers that matter under `scheme`.
pub(crate) fn wanted<'a>(headers: Argument, scheme: &'a Scheme) -> PyResult<Pairs<'a>> {
    let container = Container::of(headers)?;
    let mut pairs = Pairs::new();
    container.each(|name, value, decoded| {
        let name = match container {
            Container::Environ(_) => scheme.wanted_environ_key(name),
            _ => scheme.wanted_header(name),
        };
        name.map_or(Ok(()), |name| push(&mut pairs, name.as_bytes().into(), value, decoded))
    })?;
    Ok(pairs)
}

/// Every header whose value can be read.
pub(crate) fn all(headers: Argument) -> PyResult<Pairs<'static>> {
    let container = Container::of(headers)?;
    let mut pairs = Pairs::new();
    container.each(|name, value, decoded| {
        let name = match container {
            Container::Environ(_) => name_in_environ(name),
            _ => Some(name.to_vec()),
        };
        if let Some(name) = name {
            // Headers that verifying does not read may hold anything.
            let _ = push(&mut pairs, name.into(), value, decoded);
        }
        Ok(())
    })?;
    Ok(pairs)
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

impl<'py> Container<'py> {
    fn of(value: &Bound<'py, PyAny>) -> PyResult<Self> {
        if let Ok(dict) = value.cast::<PyDict>() {
            // A header's value is text, so a sender cannot make a dict look like an environ.
            return Ok(match dict.get_item(intern!(value.py(), "wsgi.input"))? {
                Some(input) if !is_text(&input) => Self::Environ(dict.clone()),
                _ => Self::Dict(dict.clone()),
            });
        }
        if let Ok(list) = value.cast::<PyList>() {
            return Ok(Self::Pairs(list.clone(), Decoded::Utf8));
        }
        let class = value.get_type().name()?;
        let class = class.to_str()?;
        if let Some(container) = Self::inside(class, value) {
            return Ok(container);
        }
        let decoded = if class == "HTTPMessage" { Decoded::Latin1 } else { Decoded::Utf8 };
        let pairs = listed(value).ok_or_else(|| {
            wrong_type("headers", "a mapping or a list of (name, value) pairs", value)
        })?;
        Ok(Self::Pairs(pairs, decoded))
    }

    /// What a framework's own class keeps its headers in. Frameworks are told by class name, so
    /// none is imported; if one changes inside, `items()` still reads it.
    fn inside(class: &str, value: &Bound<'py, PyAny>) -> Option<Self> {
        let py = value.py();
        let member = |name| value.getattr(name).ok();
        match class {
            "EnvironHeaders" => member(intern!(py, "environ"))?.cast_into().ok().map(Self::Environ),
            "HttpHeaders" => member(intern!(py, "_store"))?.cast_into().ok().map(Self::DictOfPairs),
            "Headers" | "MutableHeaders" => {
                // Starlette and Werkzeug keep pairs there, and httpx keeps triples.
                let list = member(intern!(py, "_list"))?.cast_into::<PyList>().ok()?;
                let holds_pairs = list.get_item(0).ok()?.len().ok()? == 2;
                holds_pairs.then_some(Self::Pairs(list, Decoded::Utf8))
            }
            _ => None,
        }
    }

    /// Visits each entry whose name is text or bytes.
    fn each(
        &self,
        mut visit: impl FnMut(&[u8], Bound<'py, PyAny>, Decoded) -> PyResult<()>,
    ) -> PyResult<()> {
        let mut visit = |(name, value): (Bound<'py, PyAny>, _), decoded| {
            name_bytes(&name).map_or(Ok(()), |name| visit(name, value, decoded))
        };
        // `try_for_each` locks a dict on free-threaded Python, where a `for` loop would not.
        match self {
            Self::Dict(dict) => dict.iter().try_for_each(|item| visit(item, Decoded::Utf8)),
            Self::Environ(dict) => dict.iter().try_for_each(|item| visit(item, Decoded::Latin1)),
            Self::DictOfPairs(dict) => {
                dict.iter().try_for_each(|(_, pair)| visit(split_pair(&pair)?, Decoded::Latin1))
            }
            Self::Pairs(list, decoded) => {
                list.iter().try_for_each(|pair| visit(split_pair(&pair)?, *decoded))
            }
        }
    }
}

/// A mapping's items, or an iterable's.
fn listed<'py>(value: &Bound<'py, PyAny>) -> Option<Bound<'py, PyList>> {
    let py = value.py();
    let pairs = match value.getattr_opt(intern!(py, "items")).ok()? {
        Some(items) => items.call0().ok()?,
        None if is_text(value) => return None,
        None => value.clone(),
    };
    py.get_type::<PyList>().call1((pairs,)).ok()?.cast_into().ok()
}

fn is_text(value: Argument) -> bool {
    value.is_instance_of::<PyString>() || value.is_instance_of::<PyBytes>()
}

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

fn name_bytes<'a>(name: Argument<'a, '_>) -> Option<&'a [u8]> {
    match name.cast::<PyString>() {
        Ok(text) => text.to_str().ok().map(str::as_bytes),
        Err(_) => name.cast::<PyBytes>().ok().map(|bytes| bytes.as_bytes()),
    }
}

/// Adds one pair for each line of a header.
fn push<'a>(
    pairs: &mut Pairs<'a>,
    name: Cow<'a, [u8]>,
    value: Bound<'_, PyAny>,
    decoded: Decoded,
) -> PyResult<()> {
    if value.is_instance_of::<PyList>() || value.is_instance_of::<PyTuple>() {
        for line in value.try_iter()? {
            pairs.push((name.clone(), line_of(line?, decoded)?));
        }
    } else if !value.is_none() {
        pairs.push((name, line_of(value, decoded)?));
    }
    Ok(())
}

fn line_of(value: Bound<'_, PyAny>, decoded: Decoded) -> PyResult<Line> {
    let py = value.py();
    if let Ok(string) = value.cast::<PyString>() {
        return match PyBackedStr::try_from(string.clone()) {
            Ok(text) if decoded == Decoded::Utf8 || text.is_ascii() => Ok(Line::Str(text)),
            // Wider characters come from a test client, which skipped the wire.
            Ok(text) => Ok(latin1(&text).map_or(Line::Str(text), Line::Owned)),
            Err(_) => unescape_surrogates(string),
        };
    }
    if let Ok(bytes) = value.extract::<PyBackedBytes>() {
        return Ok(Line::Bytes(bytes));
    }
    if value.is_exact_instance_of::<PyInt>() || value.is_exact_instance_of::<PyFloat>() {
        let digits =
            value.str().map_err(|_| invalid_argument(py, "a header is too large a number"))?;
        return Ok(Line::Str(digits.try_into()?));
    }
    Err(wrong_type("a header's value", "a str, bytes or a list of them", &value))
}

fn latin1(text: &str) -> Option<Vec<u8>> {
    text.chars().map(|character| u8::try_from(character).ok()).collect()
}

/// aiohttp keeps bytes that are not UTF-8 as lone surrogates.
fn unescape_surrogates(string: &Bound<'_, PyString>) -> PyResult<Line> {
    let py = string.py();
    let encode = py.get_type::<PyString>().getattr(intern!(py, "encode"))?;
    let bytes = encode.call1((string, "utf-8", "surrogateescape")).map_err(|_| {
        exception(py, &Error::new(ErrorCode::MalformedHeader, "a header holds a lone surrogate"))
    })?;
    Ok(Line::Bytes(bytes.extract()?))
}
