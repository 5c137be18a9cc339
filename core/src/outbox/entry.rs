//! A row of the outbox, and what the sender accepts in one.

use serde::de::IgnoredAny;

use crate::sql::Statement;
use crate::{Error, Result};

const MAX_TYPE_BYTES: usize = 255;
const MAX_TENANT_BYTES: usize = 200;
const MAX_ID_BYTES: usize = 255;

/// An event to be published.
#[derive(Clone, Copy, Debug)]
pub struct Entry<'a> {
    /// Whose event it is.
    pub tenant: &'a str,
    /// `test` or `live`.
    pub mode: &'a str,
    /// Such as `invoice.paid`.
    pub event_type: &'a str,
    /// JSON, which is delivered as it is.
    pub data: &'a str,
    /// The publisher's own id for the event.
    pub id: Option<&'a str>,
}

impl Entry<'_> {
    /// Fails, naming the field, if this could not become an event.
    pub fn check(&self) -> Result<()> {
        let named = |field| move |rule| Error::argument(format!("{field}: {rule}"));
        check_tenant(self.tenant).map_err(named("tenant"))?;
        if !matches!(self.mode, "test" | "live") {
            return Err(named("mode")("it must be \"test\" or \"live\""));
        }
        check_event_type(self.event_type).map_err(named("type"))?;
        self.id.map_or(Ok(()), check_event_id).map_err(named("id"))?;
        match serde_json::from_str(self.data) {
            Ok(IgnoredAny) => Ok(()),
            Err(error) => Err(Error::argument(format!("data: it is not valid JSON: {error}"))),
        }
    }

    /// The statement that writes the row, once it has been checked.
    pub fn insert(&self) -> Result<Statement> {
        self.check()?;
        let Self { tenant, mode, event_type, data, id } = *self;
        Ok(Statement::new(
            "INSERT INTO hookstamp_outbox (tenant, mode, type, data, id) \
             VALUES ($1::text, $2::text, $3::text, $4::text, $5::text)",
            vec![tenant.into(), mode.into(), event_type.into(), data.into(), id.into()],
        ))
    }
}

/// Fails with the rule. A space at either end would be lost from a header.
pub fn check_tenant(name: &str) -> Result<(), &'static str> {
    let is_fit = (1..=MAX_TENANT_BYTES).contains(&name.len())
        && !name.contains(char::is_control)
        && name == name.trim();
    is_fit.ok_or(
        "a tenant's name is 1 to 200 bytes, with no control characters and no space at either end",
    )
}

/// Fails with the rule. What looks like a pattern or a list would silently match no subscription.
pub fn check_event_type(name: &str) -> Result<(), &'static str> {
    let unfit = |c: char| c.is_whitespace() || c.is_control() || c == '*' || c == ',';
    ((1..=MAX_TYPE_BYTES).contains(&name.len()) && !name.contains(unfit)).ok_or(
        "an event type is one exact name such as envelope.completed, of 1 to 255 bytes with no \
         spaces, commas or wildcards",
    )
}

/// Fails with the rule.
pub fn check_event_id(id: &str) -> Result<(), &'static str> {
    let is_fit = |byte: u8| byte.is_ascii_alphanumeric() || b"_-".contains(&byte);
    ((1..=MAX_ID_BYTES).contains(&id.len()) && id.bytes().all(is_fit))
        .ok_or("an event's id is 1 to 255 letters, digits, _ and -")
}
