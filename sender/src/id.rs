//! Ids: a prefix and a UUIDv7, so that they sort by time and indexes grow at one end.

use uuid::Uuid;

const MAX_BYTES: usize = 255;

pub(crate) fn new(prefix: &str) -> String {
    format!("{prefix}_{}", Uuid::now_v7().simple())
}

/// A text that sorts after every id made before `time`, and before all later ones.
pub(crate) fn boundary(prefix: &str, time: i64) -> String {
    format!("{prefix}_{:012x}", time.max(0))
}

/// When an id was made, or the time of a boundary.
pub(crate) fn time(id: &str) -> Option<i64> {
    i64::from_str_radix(id.split_once('_')?.1.get(..12)?, 16).ok()
}

/// Whether `text` is made of the characters of ids, and so is fit to look up.
pub(crate) fn is_plausible(text: &str) -> bool {
    text.len() <= MAX_BYTES
        && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-.".contains(&byte))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::clock;

    #[test]
    fn ids_sort_between_the_boundaries_around_them() {
        let before = boundary("evt", clock::now());
        let (first, second) = (new("evt"), new("evt"));
        assert!(before < first && first < second && second < boundary("evt", clock::now() + 1));
        assert_eq!(time(&boundary("evt", 1234)), Some(1234));
    }
}
