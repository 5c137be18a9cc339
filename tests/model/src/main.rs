//! Writes mutated requests as vectors, with the core's verdicts, for the other languages to repeat.
//!
//! Usage: `hookstamp-model COUNT > vectors.json`

use std::io::{self, BufWriter, Write};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use hookstamp_model::{Case, Choices};
use serde_json::{Value, json};

fn main() -> io::Result<()> {
    let count = std::env::args().nth(1).and_then(|count| count.parse().ok());
    let count = count.ok_or_else(|| io::Error::other("give the number of vectors to write"))?;
    let mut output = BufWriter::new(io::stdout().lock());
    for (index, vector) in (0..).filter_map(vector).take(count).enumerate() {
        write!(output, "{}\n{vector}", if index == 0 { '[' } else { ',' })?;
    }
    writeln!(output, "\n]")?;
    output.flush()
}

/// None if a header is not UTF-8, which a vector cannot express.
fn vector(seed: u64) -> Option<Value> {
    let case = Case::mutated(&mut Choices::seeded(seed));
    let headers =
        case.headers.iter().map(|(name, value)| Some((name, str::from_utf8(value).ok()?)));
    let mut vector = json!({
        "name": format!("differential: seed {seed}"),
        "scheme": case.scheme.name(),
        "secrets": Vec::from_iter(case.credentials.iter().map(|credential| &credential.secret)),
        "tolerance": case.tolerance,
        "max_body_bytes": case.max_body_bytes,
        "endpoint_id": case.endpoint_id,
        "headers": headers.collect::<Option<Vec<_>>>()?,
        "url": case.url,
        "method": case.method,
        "now": case.now,
    });
    match str::from_utf8(&case.body) {
        Ok(text) => vector["body"] = text.into(),
        Err(_) => vector["body_base64"] = STANDARD.encode(&case.body).into(),
    }
    let verdict = case.verdict();
    vector["expect"] = verdict.as_ref().map_or_else(|code| code.as_str(), |_| "ok").into();
    if let Ok(accepted) = verdict {
        let event = case.scheme.event(accepted.id.as_deref(), &case.body, &case.headers);
        vector["delivery"] = json!({
            "id": event.id(),
            "timestamp": accepted.timestamp,
            "secret_index": accepted.secret_index,
            "event_type": event.event_type(),
            "topic": event.topic(),
        });
    }
    vector.as_object_mut()?.retain(|_, value| !value.is_null());
    Some(vector)
}
