//! Finds the end of an array or object.

use super::split_string;

/// The length of the array or object that `text` starts with.
pub(super) fn skip_container(text: &[u8]) -> Option<usize> {
    let (mut depth, mut position) = (0_usize, 0);
    loop {
        match text.get(position)? {
            b'"' => position += split_string(&text[position..])?.0.len() - 1,
            b'{' | b'[' => depth += 1,
            b'}' | b']' if depth == 1 => return Some(position + 1),
            b'}' | b']' => depth -= 1,
            _ => {}
        }
        position += 1;
    }
}
