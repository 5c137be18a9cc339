//! The handlers and the routes that one process has given an inbox.

use std::collections::BTreeSet;

use crate::receipt::{Patterns, Selection};
use crate::{Error, Result, Scheme, escape};

#[derive(Debug, Default)]
pub(super) struct Registry {
    /// Only ever added to, so a worker can go by position.
    pub(super) sources: Vec<Handlers>,
    pub(super) handlers: usize,
    pub(super) routes: usize,
    /// The source of each route that has tenants. None where a tenant's scheme will give it.
    pub(super) tenant_sources: Vec<Option<String>>,
    uses: Vec<Use>,
}

/// The handlers of one source.
#[derive(Clone, Debug)]
pub(super) struct Handlers {
    pub(super) source: String,
    patterns: Patterns,
    /// Each pattern as it was written, and its handler.
    given: Vec<(String, usize)>,
}

/// A route that saves under a source.
#[derive(Debug)]
pub(super) struct Use {
    pub(super) source: String,
    pub(super) route: usize,
    /// Whether the user named the source, and so means to share it.
    pub(super) is_named: bool,
    /// Why its entries have no topic, if they have none.
    pub(super) no_topics: Option<String>,
}

impl Handlers {
    pub(super) fn select(&self, topic: Option<&str>, event_type: Option<&str>) -> Option<usize> {
        match self.patterns.select_stored(topic, event_type) {
            Selection::Handler(position) => Some(self.given[position].1),
            Selection::Unwanted | Selection::Unreadable => None,
        }
    }
}

impl Registry {
    pub(super) fn add_handler(&mut self, source: &str, patterns: &[String]) -> Result<usize> {
        Patterns::new(patterns)?;
        let position = self.sources.iter().position(|it| it.source == source);
        let mut given = position.map(|at| self.sources[at].given.clone()).unwrap_or_default();
        given.extend(patterns.iter().map(|pattern| (pattern.clone(), self.handlers)));
        let all: Vec<_> = given.iter().map(|(pattern, _)| pattern.clone()).collect();
        let handlers =
            Handlers { source: source.to_owned(), patterns: Patterns::new(&all)?, given };
        self.uses.iter().try_for_each(|route| check_topics(route, &handlers))?;
        match position {
            Some(position) => self.sources[position] = handlers,
            None => self.sources.push(handlers),
        }
        self.handlers += 1;
        Ok(self.handlers - 1)
    }

    /// Why a worker that starts now may never run the handler that the user expects.
    pub(super) fn doubt(&self) -> Option<String> {
        if self.sources.is_empty() {
            let fix = "add one with inbox.on, and check that its module is imported";
            return Some(format!("has no handlers, so it will run nothing: {fix}"));
        }
        let handled: BTreeSet<_> = self.sources.iter().map(|it| it.source.as_str()).collect();
        let routed = self.uses.iter().map(|it| Some(it.source.as_str()));
        let routed: BTreeSet<_> = routed
            .chain(self.tenant_sources.iter().map(Option::as_deref))
            .collect::<Option<_>>()?;
        // Either alone is usual: another process may have the other half.
        let unhandled = quoted(routed.difference(&handled))?;
        let unrouted = quoted(handled.difference(&routed))?;
        Some(format!(
            "has a route but no handler for the source {unhandled}, and a handler but no route \
             for {unrouted}: check the spelling in inbox.on"
        ))
    }

    pub(super) fn has_use(&self, route: usize, source: &str) -> bool {
        self.uses.iter().any(|it| it.route == route && it.source == source)
    }

    pub(super) fn add_use(&mut self, new: Use) -> Result<()> {
        if !new.is_named && self.uses.iter().any(|it| it.source == new.source) {
            return Err(Error::argument(format!(
                "another route already saves into this inbox under the source \"{0}\", so one's \
                 events could be taken for repeats of the other's: give this route a source of \
                 its own, or the source \"{0}\" if they are meant to share it",
                new.source
            )));
        }
        self.sources.iter().try_for_each(|handlers| check_topics(&new, handlers))?;
        self.uses.push(new);
        Ok(())
    }
}

/// None if there are no sources.
fn quoted<'a>(sources: impl Iterator<Item = &'a &'a str>) -> Option<String> {
    let names: Vec<_> = sources.map(|name| format!("\"{}\"", escape(name.as_bytes()))).collect();
    (!names.is_empty()).then(|| names.join(" or "))
}

/// Why a route of this scheme would save entries with no topic.
pub(super) fn no_topics(scheme: &Scheme, trusts_headers: bool) -> Option<String> {
    let name = scheme.name();
    if !scheme.has_topics() {
        return Some(format!("{name} does not name its events"));
    }
    let is_only_in_header =
        scheme.has_unsigned_topic() && scheme.description().event_type_field.is_none();
    (is_only_in_header && !trusts_headers).then(|| {
        format!(
            "{name} names its events only in a header, and trust_headers (trustHeaders) is false"
        )
    })
}

/// A handler that can never match would let its events be ignored, and in time pruned.
fn check_topics(route: &Use, handlers: &Handlers) -> Result<()> {
    let pattern = handlers.given.iter().find(|(pattern, _)| pattern != "*");
    match (&route.no_topics, pattern) {
        (Some(reason), Some((pattern, _))) if route.source == handlers.source => {
            Err(Error::argument(format!(
                "the pattern \"{}\" would never match, since {reason}: use \"*\", and choose \
                 inside the handler",
                escape(pattern.as_bytes())
            )))
        }
        _ => Ok(()),
    }
}
