//! Writes JSON again as the common serialisers would, keeping its members' order and its numbers.

use std::fmt::Write;

use super::budget::Budget;
use crate::json;

/// Indenting deeper than this would make the output grow with the square of the input.
const MAX_INDENTED_DEPTH: usize = 32;

// What each byte costs to lay out, and what a string costs to escape anew.
const LAYOUT_PRICE: usize = 6;
const STRING_PRICE: usize = 300;
const ESCAPING_PRICE: usize = 16;
const ESCAPE_PRICE: usize = 64;

#[derive(Clone, Copy, PartialEq)]
enum Layout {
    Compact,
    /// A space after each comma and colon, as Python writes.
    Spaced,
    Indented(&'static str),
}

/// Which characters a serialiser escapes beyond those that it must.
#[derive(Clone, Copy, PartialEq)]
enum Escapes {
    AsReceived,
    None,
    /// Python.
    NonAscii,
    /// PHP.
    NonAsciiAndSlash,
    /// Go and Rails.
    Html,
}

impl Escapes {
    /// Whether `text` has any byte that this serialiser might write otherwise.
    fn may_change(self, text: &[u8]) -> bool {
        let has = |byte| memchr::memchr(byte, text).is_some();
        match self {
            Self::AsReceived => false,
            Self::None => has(b'\\'),
            Self::NonAscii => has(b'\\') || !text.is_ascii(),
            Self::NonAsciiAndSlash => Self::NonAscii.may_change(text) || has(b'/'),
            Self::Html => Self::NonAscii.may_change(text) || b"<>&".iter().copied().any(has),
        }
    }
}

/// The ways in which a sender may have written `body`, made one at a time, likeliest first.
pub(super) fn spellings(body: &[u8], budget: &Budget) -> impl Iterator<Item = Vec<u8>> {
    use {Escapes::*, Layout::*};
    let layouts = [Compact, Indented("  "), Spaced, Indented("    ")];
    let mut styles = Vec::new();
    for (rarity, escapes) in [AsReceived, None, NonAscii, NonAsciiAndSlash, Html].iter().enumerate()
    {
        styles.extend((rarity..).zip(layouts).map(|(rarity, layout)| (rarity, layout, *escapes)));
    }
    styles.sort_by_key(|(rarity, ..)| *rarity);
    (styles.into_iter().take_while(|_| !budget.is_spent()))
        .filter(|(_, _, escapes)| *escapes == AsReceived || escapes.may_change(body))
        .filter_map(|(_, layout, escapes)| rewrite(json::strip_bom(body), layout, escapes, budget))
}

fn rewrite(body: &[u8], layout: Layout, escapes: Escapes, budget: &Budget) -> Option<Vec<u8>> {
    budget.spend(body.len(), LAYOUT_PRICE)?;
    let mut rest = body.trim_ascii();
    if !matches!(rest.first(), Some(b'{' | b'[')) {
        return None;
    }
    let mut output = Vec::with_capacity(rest.len());
    let mut depth = 0_usize;
    while let Some((&byte, after)) = rest.split_first() {
        if byte == b'"' {
            let (literal, after) = json::split_string(rest)?;
            write_string(&mut output, literal, escapes, budget)?;
            rest = after.trim_ascii_start();
            continue;
        }
        rest = after.trim_ascii_start();
        if matches!(byte, b'}' | b']') {
            depth = depth.checked_sub(1)?;
            if !matches!(output.last(), Some(b'{' | b'[')) {
                break_line(&mut output, layout, depth, budget)?;
            }
        }
        output.push(byte);
        match byte {
            b'{' | b'[' => {
                depth += 1;
                if !matches!(rest.first(), Some(b'}' | b']')) {
                    break_line(&mut output, layout, depth, budget)?;
                }
            }
            b':' if layout != Layout::Compact => output.push(b' '),
            b',' if layout == Layout::Spaced => output.push(b' '),
            b',' => break_line(&mut output, layout, depth, budget)?,
            _ => {}
        }
    }
    Some(output)
}

fn break_line(output: &mut Vec<u8>, layout: Layout, depth: usize, budget: &Budget) -> Option<()> {
    if let Layout::Indented(indent) = layout {
        if depth > MAX_INDENTED_DEPTH {
            return None;
        }
        budget.spend(depth + 1, LAYOUT_PRICE)?;
        output.push(b'\n');
        (0..depth).for_each(|_| output.extend(indent.as_bytes()));
    }
    Some(())
}

fn write_string(
    output: &mut Vec<u8>,
    literal: &[u8],
    escapes: Escapes,
    budget: &Budget,
) -> Option<()> {
    if !escapes.may_change(literal) {
        output.extend(literal);
        return Some(());
    }
    budget.spend(1, STRING_PRICE).and(budget.spend(literal.len(), ESCAPING_PRICE))?;
    let minimal = serde_json::to_string(&json::unquote(literal)?).ok()?;
    let mut escaped = String::with_capacity(minimal.len());
    for character in minimal.chars() {
        match (escapes, character) {
            (Escapes::NonAsciiAndSlash, '/') => escaped.push_str("\\/"),
            (Escapes::NonAscii | Escapes::NonAsciiAndSlash, '\u{80}'..)
            | (Escapes::Html, '<' | '>' | '&' | '\u{2028}' | '\u{2029}') => {
                for unit in character.encode_utf16(&mut [0; 2]) {
                    budget.spend(1, ESCAPE_PRICE)?;
                    write!(escaped, "\\u{unit:04x}").ok()?;
                }
            }
            _ => escaped.push(character),
        }
    }
    output.extend(escaped.as_bytes());
    Some(())
}
