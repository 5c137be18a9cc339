//! One check for each parser in the core. Each returns whether its input was accepted, so that a
//! test can tell that both outcomes occur.

mod description;
mod event;
mod event_type;
mod secret;

use hookstamp::Scheme;

pub use description::description;
pub use event_type::event_type;
pub(crate) use event_type::{Member, first_member};
pub use secret::secret;

use crate::case::ID;
use crate::{Case, Choices};

/// A mutated request gets the reference's verdict, and the same id, time and secret.
pub fn headers(choices: &mut Choices) -> bool {
    Case::mutated(choices).verdict().is_ok()
}

/// A correctly signed timestamp means what the reference says, at any clock.
pub fn timestamp(choices: &mut Choices) -> bool {
    const SAMPLES: &[(&str, &str)] = &[
        ("standard", "1790140891"),
        ("standard", "9223372036854775807"),
        ("stripe", "0"),
        ("slack", "1790140891000"),
        ("workos", "1790140891999"),
        ("hubspot", "1790140891000"),
        ("twitch", "2026-09-23T05:21:31.123456789Z"),
        ("box", "2026-09-22T22:21:31-07:00"),
        ("zendesk", "2016-12-31T23:59:60Z"),
        ("zendesk", "2024-02-29t00:00:00+23:59"),
    ];
    const TOKENS: &[&str] =
        &["0", "1", "9", "60", "-", "+", ".", ":", "e9", "Z", " ", ",", "_", "0x", "٣", "１"];
    let (name, sample) = choices.pick(SAMPLES);
    let mut case = Case::unsigned(&Scheme::named(name).unwrap());
    case.now =
        if choices.one_in(3) { choices.pick(&[0, -1, i64::MAX, i64::MIN]) } else { case.now };
    case.tolerance = choices.pick(&[Some(u32::MAX), Some(u32::MAX), None, Some(0)]);
    let text = choices.edited(sample, 3, TOKENS);
    case.sign(&case.credentials[0].clone(), ID.as_bytes(), &text);
    case.verdict().is_ok()
}
