//! Reads single members of a JSON body without parsing the rest.
//!
//! The first member of a name counts. Nothing after it is read, and what comes before it is
//! skipped without being validated.

mod skip;

use std::borrow::Cow;

use skip::skip_container;

/// The body without a leading UTF-8 byte order mark.
pub fn strip_bom(body: &[u8]) -> &[u8] {
    body.strip_prefix("\u{feff}".as_bytes()).unwrap_or(body)
}

/// The first top-level member called `name`, if it is a string.
///
/// ```
/// let body = br#"{"data":{"type":"inner"},"type":"outer"}"#;
/// assert_eq!(hookstamp::json::string_member(body, "type").as_deref(), Some("outer"));
/// ```
pub fn string_member<'a>(body: &'a [u8], name: &str) -> Option<Cow<'a, str>> {
    string(find(body, &[name])?)
}

/// The text of the first top-level member called `name`, if it is a number, a boolean or null.
pub(crate) fn scalar_member<'a>(body: &'a [u8], name: &str) -> Option<&'a [u8]> {
    Some(split_scalar(find(body, &[name])?)?.0)
}

/// The body from the start of the value that `path` leads to.
pub(crate) fn find<'a>(body: &'a [u8], path: &[impl AsRef<str>]) -> Option<&'a [u8]> {
    let root = strip_bom(body).trim_ascii_start();
    path.iter().try_fold(root, |object, name| member(object, name.as_ref()))
}

/// The string that `text` starts with.
pub(crate) fn string(text: &[u8]) -> Option<Cow<'_, str>> {
    unquote(split_string(text)?.0)
}

/// The string that `text` starts with, or the number with its digits as they are written.
pub(crate) fn string_or_number(text: &[u8]) -> Option<Cow<'_, str>> {
    if !matches!(text.first()?, b'-' | b'0'..=b'9') {
        return string(text);
    }
    let number = str::from_utf8(split_scalar(text)?.0).ok()?;
    serde_json::from_str::<serde::de::IgnoredAny>(number).ok().map(|_| number.into())
}

/// The elements of the array that `text` starts with, and what follows it.
pub(crate) fn split_array(text: &[u8]) -> Option<(Vec<&[u8]>, &[u8])> {
    let mut elements = Vec::new();
    let mut rest = after(b'[', text)?;
    if let Some(after_array) = after(b']', rest) {
        return Some((elements, after_array));
    }
    loop {
        let (element, after_element) = split_value(rest)?;
        elements.push(Some(element).filter(|element| !element.is_empty())?);
        match after(b',', after_element) {
            Some(next) => rest = next,
            None => return Some((elements, after(b']', after_element)?)),
        }
    }
}

/// `body` in the two pieces around `part`, which is a slice of it.
pub(crate) fn around<'a>(body: &'a [u8], part: &[u8]) -> [&'a [u8]; 2] {
    let start = part.as_ptr().addr() - body.as_ptr().addr();
    [&body[..start], &body[start + part.len()..]]
}

/// Splits off the value that `text` starts with.
pub(crate) fn split_value(text: &[u8]) -> Option<(&[u8], &[u8])> {
    match text.first()? {
        b'"' => split_string(text),
        b'{' | b'[' => Some(text.split_at(skip_container(text)?)),
        _ => split_scalar(text),
    }
}

fn member<'a>(object: &'a [u8], name: &str) -> Option<&'a [u8]> {
    let mut rest = after(b'{', object)?;
    loop {
        let (key, after_key) = split_string(rest)?;
        let value = after(b':', after_key)?;
        if is_literal_of(key, name) {
            return Some(value);
        }
        rest = after(b',', split_value(value)?.1)?;
    }
}

fn is_literal_of(literal: &[u8], name: &str) -> bool {
    // An escape only makes a name longer, and can differ from it first at a backslash.
    let could_be = literal.len() >= name.len() + 2
        && (name.is_empty() || literal[1] == name.as_bytes()[0] || literal[1] == b'\\');
    could_be && unquote(literal).is_some_and(|key| key == name)
}

/// What follows the punctuation `mark`, which must come next, with no whitespace in front.
fn after(mark: u8, text: &[u8]) -> Option<&[u8]> {
    Some(text.trim_ascii_start().strip_prefix(&[mark])?.trim_ascii_start())
}

fn split_scalar(text: &[u8]) -> Option<(&[u8], &[u8])> {
    let (scalar, rest) = text.split_at(memchr::memchr3(b',', b'}', b']', text)?);
    Some((scalar.trim_ascii_end(), rest))
}

/// Splits off the string literal, quotes included, that `text` starts with.
pub(crate) fn split_string(text: &[u8]) -> Option<(&[u8], &[u8])> {
    if text.first() != Some(&b'"') {
        return None;
    }
    let mut position = 1;
    loop {
        position += memchr::memchr2(b'"', b'\\', text.get(position..)?)?;
        if text[position] == b'"' {
            return Some(text.split_at(position + 1));
        }
        position += 2;
    }
}

/// The value of a string literal, borrowed unless it has escapes.
pub(crate) fn unquote(literal: &[u8]) -> Option<Cow<'_, str>> {
    let inner = &literal[1..literal.len() - 1];
    if inner.iter().any(|&byte| byte == b'\\' || byte < b' ') {
        return serde_json::from_slice(literal).ok().map(Cow::Owned);
    }
    str::from_utf8(inner).ok().map(Cow::Borrowed)
}
