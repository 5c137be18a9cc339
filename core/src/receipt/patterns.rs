//! Chooses a handler by an event's topic and type.

use crate::scheme::EventVariant;
use crate::{Error, Event, Result, Scheme, escape};

/// What Sentry's unsigned header can say. Any other word in a pattern is a signed action.
const SENTRY_RESOURCES: [&str; 8] = [
    "comment",
    "error",
    "event_alert",
    "installation",
    "issue",
    "metric_alert",
    "preprod_artifact",
    "seer",
];

/// One pattern for each handler: a topic, its first level, an event type, a prefix such as
/// `envelope.*`, or `*` for everything.
#[derive(Clone, Debug)]
pub struct Patterns(Vec<String>);

/// Who takes an event.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Selection {
    /// The handler of the pattern at this position.
    Handler(usize),
    /// Nobody asked for it, so it is acknowledged.
    Unwanted,
    /// It may be one that a handler asked for, so it must not be acknowledged.
    Unreadable,
}

/// How closely a pattern fits, from the loosest. A number is the length of the matched text.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    Anything,
    TypePrefix(usize),
    Type,
    TopicPrefix { length: usize, is_written_out: bool },
    Topic,
}

impl Patterns {
    /// Refuses what would match nothing, since unmatched events are acknowledged and dropped.
    pub fn new(patterns: &[String]) -> Result<Self> {
        if patterns.is_empty() {
            return Err(Error::argument("no event type has a handler; use \"*\" for all of them"));
        }
        for (index, pattern) in patterns.iter().enumerate() {
            let fixed_part = pattern.strip_suffix('*').unwrap_or(pattern);
            let is_malformed = pattern.is_empty()
                || fixed_part.contains(['*', ',', '|'])
                || pattern.trim() != pattern;
            let fault = if is_malformed {
                "must be one event type, a prefix such as envelope.*, or *"
            } else if patterns[..index].contains(pattern) {
                "is given twice"
            } else {
                continue;
            };
            let pattern = escape(pattern.as_bytes());
            return Err(Error::argument(format!("the event pattern \"{pattern}\" {fault}")));
        }
        Ok(Self(patterns.to_vec()))
    }

    /// Refuses patterns that a route for this scheme could not follow safely.
    pub fn check(&self, scheme: &Scheme, trust_headers: Option<bool>) -> Result<()> {
        if self.takes_everything_alike() {
            return Ok(());
        }
        let (name, description) = (scheme.name(), scheme.description());
        if description.batch_field.is_some() {
            return Err(Error::argument(format!(
                "one {name} request can hold several events, so a route takes no pattern but \
                 \"*\": use one handler and choose inside it, or an inbox, which splits them"
            )));
        }
        if !scheme.has_topics() {
            return Err(Error::argument(format!(
                "{name} has no event type, so no pattern but \"*\" would match: use one handler, \
                 and choose inside it"
            )));
        }
        match self.0.iter().find(|pattern| rests_on_header(scheme, pattern)) {
            Some(pattern) if trust_headers != Some(true) => Err(Error::argument(format!(
                "the pattern \"{}\" needs trust_headers (trustHeaders) set to true: {}",
                escape(pattern.as_bytes()),
                relabelling(scheme)
            ))),
            _ => Ok(()),
        }
    }

    /// Refuses an inbox's route that does not say whether to believe an unsigned topic.
    pub fn check_inbox(scheme: &Scheme, trust_headers: Option<bool>) -> Result<()> {
        if trust_headers.is_some() || !scheme.has_unsigned_topic() {
            return Ok(());
        }
        Err(Error::argument(format!(
            "set trust_headers (trustHeaders) to true to save events under their topic, or to \
             false to use only what is signed: {}",
            relabelling(scheme)
        )))
    }

    /// The handler for a request, on a route that passed [`Patterns::check`].
    pub fn select(&self, event: &Event<'_>) -> Selection {
        if self.takes_everything_alike() {
            return Selection::Handler(0);
        }
        let (scheme, topic) = (event.scheme, event.topic());
        if topic.is_none() && scheme.description().event_variant == Some(EventVariant::Meta) {
            return self.select_for_all(event);
        }
        let reads_topic =
            |pattern: &str| !scheme.has_unsigned_topic() || rests_on_header(scheme, pattern);
        // The type can lie past a large body, so it is looked for only if it can matter.
        let by_topic = self.closest(topic.as_deref(), None, reads_topic);
        if let Some(index) = by_topic.filter(|&index| self.0[index] != "*") {
            return Selection::Handler(index);
        }
        let event_type = event.event_type();
        if let Some(index) = self.closest(None, event_type.as_deref(), |_| false) {
            return Selection::Handler(index);
        }
        let is_known_unwanted = match &topic {
            // A match here is a pattern that was taken for a signed action, and names a resource.
            Some(topic) => !topic.is_empty() && self.closest(Some(topic), None, |_| true).is_none(),
            None => event_type.is_some() && !self.0.iter().any(|pattern| reads_topic(pattern)),
        };
        if is_known_unwanted || event.is_ping() {
            Selection::Unwanted
        } else {
            Selection::Unreadable
        }
    }

    /// The handler for an event that was stored with this topic and type.
    pub fn select_stored(&self, topic: Option<&str>, event_type: Option<&str>) -> Selection {
        match self.closest(topic, event_type, |_| true) {
            Some(index) => Selection::Handler(index),
            None if topic.is_none_or(str::is_empty) => Selection::Unreadable,
            None => Selection::Unwanted,
        }
    }

    /// Only one handler runs for a request. If its events are for several, it goes to the one that
    /// takes their common type.
    fn select_for_all(&self, event: &Event<'_>) -> Selection {
        let items = event.items();
        let each = items
            .iter()
            .map(|it| self.select_stored(it.topic.as_deref(), it.event_type.as_deref()));
        let mut wanted = each.filter(|&selection| selection != Selection::Unwanted);
        match wanted.next() {
            None => Selection::Unwanted,
            Some(first) if wanted.all(|other| other == first) => first,
            Some(_) => self.select_stored(None, event.event_type().as_deref()),
        }
    }

    fn takes_everything_alike(&self) -> bool {
        self.0 == ["*"]
    }

    fn closest(
        &self,
        topic: Option<&str>,
        event_type: Option<&str>,
        reads_topic: impl Fn(&str) -> bool,
    ) -> Option<usize> {
        let fits = self.0.iter().enumerate().filter_map(|(index, pattern)| {
            Some((fit(pattern, topic.filter(|_| reads_topic(pattern)), event_type)?, index))
        });
        fits.max().map(|(_, index)| index)
    }
}

fn fit(pattern: &str, topic: Option<&str>, event_type: Option<&str>) -> Option<Fit> {
    let starts = |name: Option<&str>, prefix| name.is_some_and(|name| name.starts_with(prefix));
    match pattern.strip_suffix('*') {
        Some("") => Some(Fit::Anything),
        Some(prefix) if starts(topic, prefix) => {
            Some(Fit::TopicPrefix { length: prefix.len(), is_written_out: true })
        }
        Some(prefix) => starts(event_type, prefix).then_some(Fit::TypePrefix(prefix.len())),
        None if topic == Some(pattern) => Some(Fit::Topic),
        None if topic.and_then(first_level) == Some(pattern) => {
            Some(Fit::TopicPrefix { length: pattern.len() + 1, is_written_out: false })
        }
        None => (event_type == Some(pattern)).then_some(Fit::Type),
    }
}

/// `pull_request` of `pull_request.opened`, `orders` of `orders/create`, `repo` of `repo:push`.
fn first_level(topic: &str) -> Option<&str> {
    Some(topic.split_once('.').or_else(|| topic.split_once(['/', ':']))?.0)
}

fn rests_on_header(scheme: &Scheme, pattern: &str) -> bool {
    if scheme.description().event_variant == Some(EventVariant::Sentry) {
        return pattern.contains('.') || SENTRY_RESOURCES.contains(&pattern.trim_end_matches('*'));
    }
    scheme.has_unsigned_topic() && pattern != "*"
}

fn relabelling(scheme: &Scheme) -> String {
    format!(
        "{} names its events in the header {}, which is not signed, so whoever has captured a \
         request could replay it under another name",
        scheme.name(),
        scheme.description().topic_headers.join(" or ")
    )
}
