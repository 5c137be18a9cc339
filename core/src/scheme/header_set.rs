//! Recognises a scheme's headers among a request's.

use super::HeaderNames;

/// DocuSign, which numbers its headers, allows this many keys.
const NUMBERED_HEADERS: usize = 100;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    Id,
    Timestamp,
    Signature,
}

#[derive(Debug)]
pub(crate) struct HeaderSet {
    headers: Vec<Header>,
    /// One bit for each length of name, which turns most other headers away in one step.
    lengths: u64,
}

#[derive(Debug)]
struct Header {
    role: Role,
    as_written: String,
    lower_case: String,
}

impl HeaderSet {
    pub(super) fn new(names: &HeaderNames) -> Self {
        let mut set = Self { headers: Vec::new(), lengths: 0 };
        for (role, name) in [
            (Role::Id, &names.id),
            (Role::Timestamp, &names.timestamp),
            (Role::Signature, &names.signature),
            (Role::Signature, &names.second_signature),
        ] {
            match name {
                Some(name) if role == Role::Signature && name.contains("{n}") => {
                    for number in 1..=NUMBERED_HEADERS {
                        set.add(role, name.replace("{n}", &number.to_string()));
                    }
                }
                Some(name) => set.add(role, name.clone()),
                None => {}
            }
        }
        set
    }

    fn add(&mut self, role: Role, as_written: String) {
        self.lengths |= length_bit(as_written.as_bytes());
        self.headers.push(Header { role, lower_case: as_written.to_ascii_lowercase(), as_written });
    }

    #[inline]
    pub(crate) fn role_of(&self, name: &[u8]) -> Option<Role> {
        if self.lengths & length_bit(name) == 0 {
            return None;
        }
        let is_named = |header: &&Header| is_same_name(header.lower_case.as_bytes(), name);
        self.headers.iter().find(is_named).map(|header| header.role)
    }

    /// The names that have `role`, as the provider writes them.
    pub(crate) fn names(&self, role: Role) -> impl Iterator<Item = &str> {
        let headers = self.headers.iter().filter(move |header| header.role == role);
        headers.map(|header| header.as_written.as_str())
    }

    pub(crate) fn name(&self, role: Role) -> Option<&str> {
        self.names(role).next()
    }

    pub(super) fn lower_case_names(&self) -> impl Iterator<Item = &String> {
        self.headers.iter().map(|header| &header.lower_case)
    }
}

fn length_bit(name: &[u8]) -> u64 {
    1 << (name.len() % 64)
}

/// Whether `given` is the header called `lower_case`, in any letter case.
///
/// Compares eight bytes at a time, from the end, where a provider's header names differ.
#[inline(always)]
pub(crate) fn is_same_name(lower_case: &[u8], given: &[u8]) -> bool {
    if lower_case.len() != given.len() {
        return false;
    }
    let is_same = |(ours, theirs): (&[u8; 8], &[u8; 8])| {
        u64::from_ne_bytes(*ours) == to_lower_case(u64::from_ne_bytes(*theirs))
    };
    let Some(first_words) = lower_case.first_chunk().zip(given.first_chunk()) else {
        return lower_case.eq_ignore_ascii_case(given);
    };
    let words = lower_case.as_rchunks().1.iter().zip(given.as_rchunks().1);
    words.rev().all(is_same) && is_same(first_words)
}

/// `to_ascii_lowercase` on eight bytes at once.
#[inline(always)]
fn to_lower_case(word: u64) -> u64 {
    let each = |byte: u8| u64::from_ne_bytes([byte; 8]);
    // The sum sets a byte's top bit if the byte is at least `least`, and never carries.
    let from = |least: u8| (word & each(0x7f)) + each(0x80 - least);
    let capitals = from(b'A') & !from(b'Z' + 1) & !word & each(0x80);
    word + (capitals >> 2)
}

#[cfg(test)]
mod tests {
    use super::{is_same_name, length_bit};

    #[test]
    fn each_usual_length_of_name_has_a_bit_of_its_own() {
        let bits = (0..64).fold(0, |bits, length| bits | length_bit(&[b'x'; 64][..length]));
        assert_eq!(bits, u64::MAX);
    }

    #[test]
    fn names_compare_as_the_standard_library_has_them() {
        for name in ["x-sig", "x-az-sig", "webhook-id", "x-hub-signature-256"].map(str::as_bytes) {
            for (position, byte) in (0..name.len()).flat_map(|at| (0..=255).map(move |b| (at, b))) {
                let mut given = name.to_ascii_uppercase();
                given[position] = byte;
                assert_eq!(is_same_name(name, &given), name.eq_ignore_ascii_case(&given));
            }
            assert!(!is_same_name(name, &name[1..]));
        }
    }
}
