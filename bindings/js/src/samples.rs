//! What is behind `hookstamp/testing`.

use hookstamp::samples::{self, SignedEvent, Wanted};
use hookstamp::unix_seconds;
use hookstamp_js_export::{export, record};

use crate::error::Result;
use crate::signing::{Header, header_list};
use crate::verifier::Verifier;

#[record]
#[derive(Debug)]
pub struct Sample {
    pub id: String,
    pub body: String,
    pub headers: Vec<Header>,
    pub url: Option<String>,
}

#[export]
pub fn sample_types(scheme: String) -> Vec<String> {
    samples::event_types(&scheme).into_iter().map(Into::into).collect()
}

/// `data` and `fields` are JSON.
#[export]
pub fn sample_event(
    verifier: &Verifier,
    topic: String,
    id: Option<String>,
    data: Option<String>,
    fields: Option<String>,
    url: Option<String>,
    timestamp: f64,
) -> Result<Sample> {
    let wanted = Wanted {
        id: id.as_deref(),
        data: data.as_deref(),
        fields: fields.as_deref(),
        url: url.as_deref(),
        ..Wanted::new(&topic, unix_seconds(timestamp)?)
    };
    let SignedEvent { id, body, headers, url } =
        samples::signed_event(&verifier.0.signer()?, &wanted)?;
    Ok(Sample { id, body, headers: header_list(headers), url })
}
