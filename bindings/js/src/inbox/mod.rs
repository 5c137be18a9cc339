//! The core's inbox, which `node/src/inbox` drives.
//!
//! JavaScript's collector does not know what these objects weigh, so each gives up its bodies as
//! soon as they are read.

pub mod query;
pub mod route;
pub mod worker;

use hookstamp::Scheme;
use hookstamp::inbox::{self, Mode, Options, RouteOptions, Status};
use hookstamp_js_export::export;

use crate::error::Result;
use crate::values::{count, whole};
use crate::verifier::Verifier;
use query::InboxFilter;
use route::InboxRoute;
use worker::InboxWorker;

/// An inbox's settings, routes and patterns.
#[export]
#[derive(Debug)]
pub struct InboxRules(inbox::Inbox);

impl InboxRules {
    fn open_route(
        &self,
        scheme: Option<&Scheme>,
        source: Option<String>,
        has_scope: bool,
        trust_headers: Option<bool>,
    ) -> Result<InboxRoute> {
        let options = RouteOptions { scheme, source: source.as_deref(), has_scope, trust_headers };
        Ok(InboxRoute(self.0.route(&options)?))
    }
}

#[export]
impl InboxRules {
    /// `waits` counts only with `has_own_retry`.
    #[allow(clippy::too_many_arguments, reason = "the generated types check each one")]
    pub fn new(
        name: Option<String>,
        is_postgres: bool,
        has_own_retry: bool,
        waits: &[f64],
        lease: Option<f64>,
        timeout: Option<f64>,
        retention: Option<f64>,
        concurrency: Option<f64>,
        connections: Option<f64>,
    ) -> Result<Self> {
        Ok(Self(inbox::Inbox::new(&Options {
            name: name.as_deref(),
            is_postgres,
            retry: has_own_retry.then_some(waits),
            lease,
            timeout,
            retention,
            concurrency: concurrency.map(|it| count("concurrency", it)).transpose()?,
            connections: connections.map(|it| it as usize),
        })?))
    }

    /// Gives the number by which jobs name this handler.
    pub fn on(&self, source: String, patterns: Vec<String>) -> Result<u32> {
        Ok(self.0.on(&source, &patterns)? as u32)
    }

    pub fn route(
        &self,
        verifier: &Verifier,
        source: Option<String>,
        has_scope: bool,
        trust_headers: Option<bool>,
    ) -> Result<InboxRoute> {
        self.open_route(Some(verifier.0.scheme()), source, has_scope, trust_headers)
    }

    /// A route on which a function chooses each request's verifier.
    pub fn tenant_route(
        &self,
        source: Option<String>,
        has_scope: bool,
        trust_headers: Option<bool>,
    ) -> Result<InboxRoute> {
        self.open_route(None, source, has_scope, trust_headers)
    }

    pub fn worker(&self, drains: bool) -> Result<InboxWorker> {
        Ok(self.0.worker(if drains { Mode::Drain } else { Mode::Serve })?.into())
    }

    #[allow(clippy::too_many_arguments, reason = "the generated types check each one")]
    pub fn filter(
        &self,
        status: Option<String>,
        source: Option<String>,
        scope: Option<String>,
        topic: Option<String>,
        id: Option<String>,
        number: Option<f64>,
        cursor: Option<String>,
    ) -> Result<InboxFilter> {
        Ok(InboxFilter(inbox::Filter {
            name: self.0.name().to_owned(),
            status: status.as_deref().map(Status::parse).transpose()?,
            source,
            scope,
            topic,
            id,
            number: number.map(|it| whole("an entry's number", it)).transpose()?,
            before: cursor.as_deref().map(inbox::Filter::cursor).transpose()?,
        }))
    }
}
