//! `--outbox`: turns the rows that an application commits to `hookstamp_outbox` into events.
//!
//! A relay locks a batch of rows, publishes them, and deletes them once the events are on disk.
//! A row's id, or else its token, names its event, so after a crash the repeat makes no second one.
//! Only rows that are there are read, so the order of commits does not matter.

mod bell;
mod figures;
mod table;

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use futures_util::future::join_all;
use sqlx::postgres::PgConnectOptions;
use tokio::time::{sleep, timeout};

use crate::dispatch::Dispatcher;
use crate::event::Event;
use crate::id;
use crate::metrics::Metrics;
use crate::space::{Mode, Space};
use crate::store::Published;

use bell::Bell;
pub(crate) use figures::Figures;
use table::{Row, SetAside, Table};

/// After this long without an answer, a connection counts as broken.
const SILENCE: Duration = Duration::from_secs(30);
const PAUSE_AFTER_FAILURE: Duration = Duration::from_secs(1);

/// An outbox that has been found, or made.
pub(crate) struct Outbox {
    options: PgConnectOptions,
    max_data_bytes: u32,
    first_session: Option<Session>,
}

struct Session {
    table: Table,
    bell: Bell,
}

impl Outbox {
    pub(crate) async fn open(url: &str, max_data_bytes: u32) -> Result<Self> {
        ensure!(
            url.starts_with("postgres://") || url.starts_with("postgresql://"),
            "--outbox takes a postgres:// URL"
        );
        let open = async {
            // PgBouncer refuses a client that sets the digits.
            let options = url.parse::<PgConnectOptions>()?.extra_float_digits(None);
            let options = options.application_name(bell::APPLICATION_NAME);
            let first_session = Some(in_time(Session::open(&options)).await?);
            anyhow::Ok(Self { options, max_data_bytes, first_session })
        };
        // sqlx repeats an error's cause in its own message.
        open.await.map_err(|error| anyhow!("cannot open the database of --outbox: {error}"))
    }

    /// Relays until it is dropped, which is safe at any moment.
    pub(crate) fn run(
        mut self,
        dispatcher: Dispatcher,
        metrics: &Metrics,
    ) -> impl Future<Output = ()> + use<> {
        let figures = Arc::clone(metrics.outbox.get_or_init(Arc::default));
        let counting = Arc::clone(&figures).keep_counting(self.options.clone());
        let relaying = async move {
            loop {
                let Err(error) = self.relay(&dispatcher, &figures).await;
                figures.failures.add(1);
                tracing::warn!(%error, "cannot relay the outbox; its rows wait");
                sleep(PAUSE_AFTER_FAILURE).await;
            }
        };
        async {
            tokio::join!(relaying, counting);
        }
    }

    /// A failure closes the session's connections, which lets go of its locks.
    async fn relay(&mut self, dispatcher: &Dispatcher, figures: &Figures) -> Result<Infallible> {
        let Session { mut table, mut bell } = match self.first_session.take() {
            Some(session) => session,
            None => in_time(Session::open(&self.options)).await?,
        };
        loop {
            let rows = in_time(table.lock_batch(self.max_data_bytes)).await?;
            if rows.is_empty() {
                in_time(bell.wait()).await?;
                continue;
            }
            let relaying = async {
                let (done, set_aside) = publish(rows, dispatcher).await?;
                table.finish_batch(&done, &set_aside).await?;
                figures.relayed.add(done.len() as u64);
                if let [SetAside { number, reason }, ..] = &set_aside[..] {
                    let rows = set_aside.len();
                    tracing::warn!(rows, number, reason, "set aside rows of the outbox");
                }
                Ok(())
            };
            let (relayed, silenced) = tokio::join!(in_time(relaying), in_time(bell.silence()));
            relayed.and(silenced)?;
        }
    }
}

impl Session {
    async fn open(options: &PgConnectOptions) -> Result<Self> {
        let mut table = Table::open(options).await?;
        let bell = Bell::new(table.connection(), options).await?;
        Ok(Self { table, bell })
    }
}

/// Gives the numbers of the rows that are now events, and the rows that cannot be.
async fn publish(rows: Vec<Row>, dispatcher: &Dispatcher) -> Result<(Vec<i64>, Vec<SetAside>)> {
    let outcomes = join_all(rows.into_iter().map(async |row| {
        let number = row.number;
        let refusal = match event_of(row) {
            Err(reason) => Some(reason),
            Ok(event) => match dispatcher.publish(Arc::new(event), Vec::new()).await? {
                Published::New | Published::Repeat { .. } => None,
                Published::Conflict => {
                    Some("id: it was used for an event with another type or data".to_owned())
                }
            },
        };
        Some((number, refusal))
    }));
    let (mut done, mut set_aside) = (Vec::new(), Vec::new());
    for outcome in outcomes.await {
        match outcome.context("the sender's own database did not confirm the events")? {
            (number, None) => done.push(number),
            (number, Some(reason)) => set_aside.push(SetAside { number, reason }),
        }
    }
    Ok((done, set_aside))
}

fn event_of(Row { tenant, mode, event_type, data, id, token, .. }: Row) -> Result<Event, String> {
    let data = data.ok_or("data: it is larger than --max-request-bytes")?;
    let entry = hookstamp::outbox::Entry {
        tenant: &tenant,
        mode: &mode,
        event_type: &event_type,
        data: &data,
        id: id.as_deref(),
    };
    entry.check().map_err(|error| error.message().to_owned())?;
    let space = Space::new(if mode == "live" { Mode::Live } else { Mode::Test }, &tenant);
    // The API too leaves out the space around a value.
    let event = Event::new(space, event_type, data.trim_ascii().to_owned(), id::new("req"));
    let idempotency_key = id.is_none().then(|| format!("outbox:{token}"));
    Ok(Event { own_id: id, idempotency_key, ..event })
}

async fn in_time<T>(work: impl Future<Output = Result<T>>) -> Result<T> {
    timeout(SILENCE, work).await.context("the database did not answer in time")?
}
