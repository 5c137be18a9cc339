use std::fmt;

use serde::de::{Deserializer, IgnoredAny, MapAccess, Visitor};
use serde_json::Value;

use crate::Choices;

const STRINGS: &[&str] = &[
    r#""type""#,
    r#""a""#,
    r#""""#,
    r#""typ\u0065""#,
    r#""type ""#,
    r#""\"""#,
    r#""\\""#,
    r#""\\\"""#,
    r#""}""#,
    r#""],[{""#,
    r#""\",\"type\":\"x""#,
    r#""署名 \ud83d\ude00\n""#,
    r#""a b""#,
    r#""a string that is longer than one block of a vectorised scan, or even two of them \\""#,
];
const SCALARS: &[&str] = &["0", "-1.5e3", "true", "null", r#""\ud800""#];
const SPACES: &[&str] = &["", "", "", " ", "\r\n\t"];
pub(super) const TOKENS: &[&str] = &[
    "\"",
    "\\",
    "{",
    "}",
    "[",
    "]",
    ",",
    ":",
    " ",
    "\n",
    "\u{feff}",
    "\"type\":",
    "\\u",
    "\\\"",
    "\0",
];

/// Wherever serde_json can read as far as the member, the scan finds what it finds. So it is
/// with deeper members and batches.
pub fn event_type(choices: &mut Choices) -> bool {
    let document = choices.pick(&["", "", "\u{feff}", " "]).to_owned() + &object(choices, 0);
    let edits = choices.pick(&[0, 4]);
    let body = choices.edited(document, edits, TOKENS);
    let found = hookstamp::json::string_member(&body, "type");
    match first_member(&body, "type") {
        Member::Found(value) => {
            assert_eq!(found.as_deref(), value.as_str(), "{}", body.escape_ascii())
        }
        Member::Absent => assert_eq!(found, None, "{}", body.escape_ascii()),
        Member::Unreadable => {}
    }
    super::event::event(choices);
    found.is_some()
}

pub(super) fn object(choices: &mut Choices, depth: usize) -> String {
    let member = |choices: &mut Choices| {
        let name = if choices.one_in(4) { STRINGS[0] } else { choices.pick(STRINGS) };
        [choices.pick(SPACES), name, choices.pick(SPACES), ":", &value(choices, depth + 1)].concat()
    };
    format!("{{{}}}", Vec::from_iter((0..choices.below(6)).map(|_| member(choices))).join(","))
}

fn value(choices: &mut Choices, depth: usize) -> String {
    let value = match choices.below(if depth < 4 { 5 } else { 3 }) {
        0 | 1 => choices.pick(STRINGS).to_owned(),
        2 => choices.pick(SCALARS).to_owned(),
        3 => object(choices, depth),
        _ => {
            let items = Vec::from_iter((0..choices.below(4)).map(|_| value(choices, depth + 1)));
            format!("[{}]", items.join(","))
        }
    };
    [choices.pick(SPACES), &value, choices.pick(SPACES)].concat()
}

pub(crate) enum Member {
    Found(Value),
    Absent,
    /// The body stops being JSON before the member is settled.
    Unreadable,
}

/// The first top-level member called `name`, according to serde_json.
pub(crate) fn first_member(body: &[u8], name: &str) -> Member {
    let body = body.strip_prefix(b"\xef\xbb\xbf").unwrap_or(body);
    if !body.trim_ascii_start().starts_with(b"{") {
        return Member::Absent;
    }
    let mut member = Member::Unreadable;
    // An error after the member is of no interest, and one before it leaves it unreadable.
    let _ = serde_json::Deserializer::from_slice(body).deserialize_map(Search(name, &mut member));
    member
}

struct Search<'a>(&'a str, &'a mut Member);

impl<'de> Visitor<'de> for Search<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<M: MapAccess<'de>>(self, mut members: M) -> Result<(), M::Error> {
        while let Some(name) = members.next_key::<String>()? {
            if name == self.0 {
                let value: Value = members.next_value()?;
                // Only what follows a number shows that it has ended.
                if value.is_number() {
                    members.next_key::<IgnoredAny>()?;
                }
                *self.1 = Member::Found(value);
                return Ok(());
            }
            members.next_value::<IgnoredAny>()?;
        }
        *self.1 = Member::Absent;
        Ok(())
    }
}
