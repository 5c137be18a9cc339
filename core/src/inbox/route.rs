//! Turns a verified request into the entries to save.

use std::sync::Arc;

use sha2::{Digest, Sha256};

use super::entry::storable;
use super::registry::{Use, no_topics};
use super::{Inbox, NewEntry, Stored, checked_name, portable_number, redact};
use crate::generate::random;
use crate::receipt::{Patterns, check_names};
use crate::{Error, Headers, Item, Result, Scheme};

/// The settings of a route that saves into an inbox.
#[derive(Clone, Copy, Debug, Default)]
pub struct RouteOptions<'a> {
    /// None if a tenant function chooses it for each request.
    pub scheme: Option<&'a Scheme>,
    /// The name by which handlers ask for its events; the scheme's by default.
    pub source: Option<&'a str>,
    /// Whether a scope will be given with each request.
    pub has_scope: bool,
    /// Whether to believe a topic that rests on an unsigned header.
    pub trust_headers: Option<bool>,
}

/// A request that passed verification.
#[expect(missing_debug_implementations, reason = "it holds credentials")]
pub struct Verified<'a, H: ?Sized> {
    /// The scheme that it was checked under.
    pub scheme: &'a Scheme,
    /// The signed id from its headers.
    pub signed_id: Option<&'a str>,
    /// When it was signed.
    pub timestamp: Option<i64>,
    /// The position of the secret that matched.
    pub secret_index: usize,
    /// The body.
    pub body: &'a [u8],
    /// Every header.
    pub headers: &'a H,
    /// The query as it was sent, without the question mark.
    pub query: &'a str,
    /// The route's parameters.
    pub params: serde_json::Map<String, serde_json::Value>,
    /// The user's scope.
    pub scope: Option<&'a str>,
    /// The user's own duplicate key.
    pub key: Option<&'a str>,
}

/// A route that saves into an inbox.
#[derive(Clone, Debug)]
pub struct Route {
    inbox: Inbox,
    number: usize,
    source: Option<String>,
    has_tenants: bool,
    has_scope: bool,
    trust_headers: Option<bool>,
}

impl Inbox {
    /// Checks a new route's settings. Every error is `invalid_argument`.
    pub fn route(&self, options: &RouteOptions<'_>) -> Result<Route> {
        if options.scheme.is_none() && !options.has_scope {
            return Err(Error::argument(
                "an inbox with a tenant function needs a scope: give a function of the request \
                 that names the tenant, so that one tenant's ids cannot hide another's events",
            ));
        }
        let source = options.source.map(|source| checked_name("source", source)).transpose()?;
        let mut registry = self.registry();
        registry.routes += 1;
        let route = Route {
            inbox: self.clone(),
            number: registry.routes,
            source: source.map(str::to_owned),
            has_tenants: options.scheme.is_none(),
            has_scope: options.has_scope,
            trust_headers: options.trust_headers,
        };
        match options.scheme {
            Some(scheme) => registry.add_use(route.use_by(scheme)?)?,
            None => registry.tenant_sources.push(route.source.clone()),
        }
        Ok(route)
    }
}

impl Route {
    /// One entry for each event in the request. An error is a mistake in the set-up: it should end
    /// in a 500, so that the sender retries.
    pub fn entries<H: Headers + ?Sized>(&self, request: Verified<'_, H>) -> Result<Vec<NewEntry>> {
        let Verified { scheme, signed_id, body, headers, scope, key, .. } = request;
        let source = self.source.as_deref().unwrap_or(scheme.name());
        if self.has_tenants {
            // Only now is the scheme known.
            let (new, mut registry) = (self.use_by(scheme)?, self.inbox.registry());
            if !registry.has_use(self.number, source) {
                registry.add_use(new)?;
            }
        }
        check_names(self.has_scope.then(|| scope.unwrap_or_default()), key)?;

        let stored = serde_json::to_string(&stored(request)).expect("it has only text keys");
        let stored = Arc::<str>::from(stored);
        let nonce = portable_number(u64::from_be_bytes(*random()?));
        let items = scheme.event(signed_id, body, headers).items();
        let is_batch = items.len() > 1;
        let entry = |(position, item): (usize, Item<'_>)| {
            let place = [self.inbox.name(), source, scope.unwrap_or_default()];
            let key = match (key, item.key.as_deref()) {
                // The user's key is the whole request's, so it cannot tell its items apart.
                (Some(own), Some(item)) if is_batch => Some(digest(place, &[own, item])),
                (Some(own), None) if is_batch => {
                    Some(digest(place, &[own, "", &position.to_string()]))
                }
                (own, item) => own.or(item).map(|key| digest(place, &[key])),
            };
            let topic =
                if self.trust_headers == Some(true) { item.topic } else { item.signed_topic };
            NewEntry {
                inbox: self.inbox.clone(),
                source: source.to_owned(),
                key,
                nonce,
                scope: scope.map(storable),
                id: item.id.as_deref().map(storable),
                topic: topic.as_deref().map(storable),
                event_type: item.event_type.as_deref().map(storable),
                request: Arc::clone(&stored),
                body: item.body.into_owned(),
            }
        };
        Ok(items.into_iter().enumerate().map(entry).collect())
    }

    fn use_by(&self, scheme: &Scheme) -> Result<Use> {
        Patterns::check_inbox(scheme, self.trust_headers)?;
        // The tenants of one route may have schemes of both kinds.
        let is_known = !self.has_tenants;
        Ok(Use {
            source: self.source.as_deref().unwrap_or(scheme.name()).to_owned(),
            route: self.number,
            is_named: self.source.is_some(),
            no_topics: is_known
                .then(|| no_topics(scheme, self.trust_headers == Some(true)))
                .flatten(),
        })
    }
}

fn stored<H: Headers + ?Sized>(request: Verified<'_, H>) -> Stored {
    let Verified { scheme, timestamp, secret_index, mut params, .. } = request;
    for (name, value) in &mut params {
        if redact::is_secret_parameter(name) {
            value.take();
        }
    }
    Stored {
        scheme: portable(scheme),
        timestamp,
        secret_index,
        repeats_for: scheme.retry_seconds(),
        headers: redact::headers(scheme, request.headers),
        query: redact::query(scheme, request.query),
        params,
    }
}

/// The scheme as a worker needs it, which may never have been told of a custom one.
fn portable(scheme: &Scheme) -> String {
    if Scheme::built_in().iter().any(|built_in| Arc::ptr_eq(&built_in.0, &scheme.0)) {
        return scheme.name().to_owned();
    }
    let mut description = scheme.description().clone();
    // Only a signer uses these, and one may be a credential.
    description.constant_headers.clear();
    serde_json::to_string(&description).expect("a description has only text keys")
}

/// Each part goes in with its length, so that no byte can pass from one to the next.
fn digest(place: [&str; 3], key: &[&str]) -> [u8; 16] {
    let mut hash = Sha256::new();
    for part in place.iter().chain(key) {
        hash.update((part.len() as u64).to_be_bytes());
        hash.update(part);
    }
    let hash = hash.finalize();
    std::array::from_fn(|index| hash[index])
}
