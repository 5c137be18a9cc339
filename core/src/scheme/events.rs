//! The parts of a description that say what an event is, and how it is retried.

use serde::{Deserialize, Serialize};

/// A place in a JSON body: a top-level member's name, or the names on the way to a deeper one.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(untagged, expecting = "a field is a member's name, or a list of the names that lead to it")]
pub enum Field {
    /// A top-level member. A dot is part of its name.
    Member(String),
    /// Members inside one another. The empty list is the body itself.
    Path(Vec<String>),
}

impl Field {
    /// The names, from the outermost.
    pub fn names(&self) -> &[String] {
        match self {
            Self::Member(name) => std::slice::from_ref(name),
            Self::Path(names) => names,
        }
    }
}

/// How a provider sends an event again after a failure.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Retries {
    /// Whether it does.
    pub when: RetryWhen,
    /// Which answers bring a retry.
    pub on: RetryOn,
    /// How long after the first attempt the last one can come, if that is known.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub seconds: Option<u64>,
    /// The longest `Retry-After` that it honours, in seconds.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_retry_after: Option<u64>,
}

impl Retries {
    pub(super) fn is_default(&self) -> bool {
        *self == Self::default()
    }
}

/// Whether a provider retries by itself.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum RetryWhen {
    /// It does.
    #[default]
    Always,
    /// Only with a setting that is off at first.
    IfEnabled,
    /// It does not.
    Never,
}

/// The answers that a provider is known to retry.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum RetryOn {
    /// Every status but success.
    #[default]
    AnyFailure,
    /// 5xx.
    ServerError,
    /// 503 with `Retry-After`.
    RetryAfter,
}

/// A provider whose events data cannot describe.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum EventVariant {
    /// Its ping is known by the member `zen`.
    GitHub,
    /// Its events are the `changes` of each `entry`.
    Meta,
    /// A pattern can name the signed action alone, or the unsigned resource.
    Sentry,
    /// The type `event_callback` names a wrapper and not an event.
    Slack,
    /// Only event subscriptions have an id. A trigger's body is whatever its author wrote.
    Zendesk,
}
