//! What an endpoint subscribes to: a type, a prefix such as `invoice.*`, or `*`.
//!
//! A prefix ends at a separator and is not deep, so only a few patterns can match a type. Each is
//! one look into an index, however many patterns a tenant has.

use crate::event;

const MAX_PATTERNS: usize = 500;
const MAX_LEVELS: usize = 4;
const SEPARATORS: [char; 3] = ['.', '/', ':'];

pub(crate) fn check(patterns: &[String]) -> Result<(), String> {
    if patterns.len() > MAX_PATTERNS {
        return Err(format!("events holds at most {MAX_PATTERNS} types and patterns"));
    }
    let is_fit = |pattern: &String| match pattern.strip_suffix('*') {
        Some("") => true,
        Some(prefix) => event::check_type(prefix).is_ok() && matching(prefix).contains(pattern),
        None => event::check_type(pattern).is_ok(),
    };
    match patterns.iter().position(|pattern| !is_fit(pattern)) {
        None => Ok(()),
        Some(index) => Err(format!(
            "events[{index}] must be one event type, a prefix of up to {MAX_LEVELS} levels such as \
             invoice.*, or *, with no spaces or commas; an empty list means all"
        )),
    }
}

/// Every pattern that matches a type.
pub(crate) fn matching(event_type: &str) -> Vec<String> {
    let levels = event_type.match_indices(SEPARATORS).take(MAX_LEVELS);
    let prefixes = levels.map(|(end, _)| format!("{}*", &event_type[..=end]));
    [event_type.to_owned(), "*".to_owned()].into_iter().chain(prefixes).collect()
}

pub(crate) fn subscribes(patterns: &[String], event_type: &str) -> bool {
    patterns.is_empty() || matching(event_type).iter().any(|it| patterns.contains(it))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_pattern_that_can_match_is_taken() {
        for fit in ["*", "a", "a.*", "a/*", "a:b.c.d.*"] {
            assert!(check(&[fit.into()]).is_ok(), "{fit}");
        }
        for unfit in ["", "a*", "*.a", "a.*.b", "a.**", "a, b", "a.b.c.d.e.*"] {
            assert!(check(&[unfit.into()]).is_err(), "{unfit}");
        }
        assert_eq!(matching("a.b/c"), ["a.b/c", "*", "a.*", "a.b/*"]);
    }
}
