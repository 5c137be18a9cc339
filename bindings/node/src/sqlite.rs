//! The embedded store, run on libuv's thread pool.

use hookstamp::receipt::{self, ClaimState, Step};
use hookstamp_js::ticket::Ticket;
use napi::bindgen_prelude::AsyncTask;
use napi::{Env, Error, Result, Task};
use napi_derive::napi;

#[napi]
#[derive(Debug)]
pub struct SqliteStore(hookstamp_store::SqliteStore);

#[napi]
impl SqliteStore {
    #[napi(constructor, catch_unwind)]
    pub fn new(path: String) -> Result<Self> {
        hookstamp_store::SqliteStore::open(path).map(Self).map_err(to_js)
    }

    /// Takes each step with its ticket, in one transaction. A claim gives its state.
    #[napi(catch_unwind, ts_return_type = "Promise<Array<string | null>>")]
    pub fn run(&self, steps: Vec<String>, tickets: Vec<&Ticket>) -> Result<AsyncTask<Transaction>> {
        let steps = steps
            .iter()
            .zip(tickets)
            .map(|(step, ticket)| Ok((Step::parse(step)?, ticket.as_ref().clone())))
            .collect::<hookstamp::Result<_>>()
            .map_err(to_js)?;
        Ok(AsyncTask::new(Transaction { store: self.0.clone(), steps }))
    }
}

#[derive(Debug)]
pub struct Transaction {
    store: hookstamp_store::SqliteStore,
    steps: Vec<(Step, receipt::Ticket)>,
}

impl Task for Transaction {
    type Output = Vec<Option<ClaimState>>;
    type JsValue = Vec<Option<&'static str>>;

    fn compute(&mut self) -> Result<Self::Output> {
        self.store.run_all(&self.steps).map_err(to_js)
    }

    fn resolve(&mut self, _: Env, states: Self::Output) -> Result<Self::JsValue> {
        Ok(states.into_iter().map(|state| state.map(ClaimState::as_str)).collect())
    }
}

pub(crate) fn to_js(error: impl ToString) -> Error {
    Error::from_reason(error.to_string())
}
