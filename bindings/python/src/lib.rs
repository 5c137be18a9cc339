//! `hookstamp._native`: converts values and errors between Python and the core.

mod answer;
mod arguments;
mod body;
mod delivery;
mod diagnosis;
mod errors;
mod handled;
mod headers;
mod inbox;
mod job;
mod json;
mod keys;
mod outbox;
mod receipt;
mod retry;
mod samples;
mod secrets;
mod sql;
mod store;
mod webhook;

use pyo3::prelude::*;

#[pymodule(gil_used = false)]
mod _native {
    use hookstamp::Scheme;
    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::answer::{Allowance, Answer, Refusal};
    use crate::arguments::{self, Argument};
    #[pymodule_export]
    use crate::delivery::Delivery;
    #[pymodule_export]
    use crate::diagnosis::Diagnosis;
    #[pymodule_export]
    use crate::handled::{Transaction, Upkeep, database_schema};
    #[pymodule_export]
    use crate::inbox::{
        Bulk, Entries, Entry, Filter, InboxFile, InboxJob, InboxRoute, InboxRules, Query, Rows,
        Worker,
    };
    #[pymodule_export]
    use crate::job::{Job, Next};
    #[pymodule_export]
    use crate::keys::{
        KeyPair, SecretKey, format_public_key, format_signature, generate_challenge,
        generate_key_pair, generate_secret, signed_content_hash,
    };
    #[pymodule_export]
    use crate::outbox::{outbox_insert, outbox_preparation, outbox_probe, outbox_schema};
    #[pymodule_export]
    use crate::receipt::{Receiver, default_scope, is_success};
    #[pymodule_export]
    use crate::retry::{RetryDecision, RetryPolicy};
    #[pymodule_export]
    use crate::samples::{sample_event, sample_event_types};
    #[pymodule_export]
    use crate::sql::Statement;
    #[pymodule_export]
    use crate::store::{SqliteStore, Ticket, claim_state};
    #[pymodule_export]
    use crate::webhook::{SignedRequest, Webhook};

    #[pymodule_export]
    const BODY_TIMEOUT_SECONDS: u64 = hookstamp::receipt::BODY_TIMEOUT_SECONDS;
    #[pymodule_export]
    const STORE_TIMEOUT_SECONDS: u64 = hookstamp::receipt::STORE_TIMEOUT_SECONDS;

    /// Returns the names of the built-in schemes.
    #[pyfunction]
    fn schemes() -> Vec<&'static str> {
        Scheme::names().collect()
    }

    /// Returns a scheme's description: a starting point for one of your own.
    #[pyfunction]
    fn describe_scheme<'py>(name: Argument<'_, 'py>) -> PyResult<Bound<'py, PyAny>> {
        crate::json::parse(name.py(), arguments::scheme(Some(name))?.to_json().as_bytes())
    }

    #[pymodule_init]
    fn init(module: &Bound<'_, PyModule>) -> PyResult<()> {
        crate::refuse_second_interpreter(module.py())?;
        module.add("__version__", env!("CARGO_PKG_VERSION"))?;
        crate::errors::add_classes(module)?;
        // The package chooses what is public.
        module.delattr("__all__")
    }
}

/// Our classes and caches belong to the interpreter that made them.
fn refuse_second_interpreter(_attached: Python<'_>) -> PyResult<()> {
    static OWNER: std::sync::OnceLock<i64> = std::sync::OnceLock::new();
    // pyo3 has no safe way to ask. This buys an error in place of objects shared between them.
    // SAFETY: this thread is attached, so it has an interpreter.
    let current =
        unsafe { pyo3::ffi::PyInterpreterState_GetID(pyo3::ffi::PyInterpreterState_Get()) };
    if *OWNER.get_or_init(|| current) == current {
        return Ok(());
    }
    Err(pyo3::exceptions::PyImportError::new_err(
        "hookstamp is already loaded in another interpreter of this process, and can serve only \
         one. Under mod_wsgi, set `WSGIApplicationGroup %{GLOBAL}`.",
    ))
}
