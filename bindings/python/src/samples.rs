//! What `hookstamp.testing` is made of.

use hookstamp::samples::{self, SignedEvent, Wanted};
use pyo3::prelude::*;

use crate::arguments::{Argument, instant_or_now, optional_text, text};
use crate::errors::OrRaise;
use crate::webhook::Webhook;

/// The id, body, headers and URL.
type Parts = (String, String, Vec<(String, String)>, Option<String>);

#[pyfunction]
pub(crate) fn sample_event(
    webhook: &Webhook,
    event_type: Argument,
    data: Option<&str>,
    fields: Option<&str>,
    id: Option<Argument>,
    timestamp: Option<Argument>,
    url: Option<Argument>,
) -> PyResult<Parts> {
    let py = event_type.py();
    let wanted = Wanted {
        topic: text("event_type", event_type)?,
        id: optional_text("id", id)?,
        data,
        fields,
        url: optional_text("url", url)?,
        timestamp: instant_or_now(py, "timestamp", timestamp)?,
    };
    let signer = webhook.keyed(py)?.verifier.signer().or_raise(py)?;
    let SignedEvent { id, body, headers, url } =
        samples::signed_event(&signer, &wanted).or_raise(py)?;
    Ok((id, body, headers, url))
}

#[pyfunction]
pub(crate) fn sample_event_types(scheme: &str) -> Vec<&'static str> {
    samples::event_types(scheme)
}
