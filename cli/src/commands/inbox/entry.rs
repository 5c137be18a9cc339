//! How entries are printed. All that came from a request goes through `printable`.

use base64::prelude::{BASE64_STANDARD, Engine};
use hookstamp::inbox::{Entry, Status};
use serde_json::Value;
use time::OffsetDateTime;

use crate::output::{Failure, Result, printable, quoted};

/// In a table, an error is cut to this many characters.
const ERROR_WIDTH: usize = 80;

/// The body is `body` if it is UTF-8, and otherwise `body_base64`.
pub(super) fn value(entry: &Entry) -> Result<Value> {
    let mut value: Value = serde_json::from_str(&entry.facts()?).map_err(Failure::argument)?;
    match str::from_utf8(&entry.body) {
        Ok(text) => value["body"] = text.into(),
        Err(_) => value["body_base64"] = BASE64_STANDARD.encode(&entry.body).into(),
    }
    Ok(value)
}

pub(super) fn table(entries: &[Entry]) -> String {
    let heading = ["NUMBER", "STATUS", "ATTEMPTS", "RECEIVED", "SOURCE", "TOPIC", "ID", "ERROR"];
    let row = |entry: &Entry| {
        let error = entry.error.as_ref().map(|it| it.chars().take(ERROR_WIDTH).collect::<String>());
        [
            entry.number.to_string(),
            entry.status.as_str().to_owned(),
            entry.attempts.to_string(),
            instant(entry.received_at),
            shown(Some(&entry.source)),
            shown(entry.topic.as_ref()),
            shown(entry.id.as_ref()),
            shown(error.as_ref()),
        ]
    };
    let rows: Vec<_> =
        [heading.map(String::from)].into_iter().chain(entries.iter().map(row)).collect();
    let widths: [usize; 8] = std::array::from_fn(|column| {
        rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0)
    });
    let line = |row: &[String; 8]| {
        let padding = |cell: &String, width: usize| " ".repeat(width + 2 - cell.chars().count());
        let cells =
            row.iter().zip(widths).map(|(cell, width)| cell.clone() + &padding(cell, width));
        cells.collect::<String>().trim_end().to_owned()
    };
    rows.iter().map(line).collect::<Vec<_>>().join("\n")
}

pub(super) fn page(entry: &Entry) -> Result<String> {
    let stored = entry.stored()?;
    let params = (!stored.params.is_empty()).then(|| Value::from(stored.params).to_string());
    let fields = [
        ("status", Some(entry.status.as_str().to_owned())),
        ("source", Some(entry.source.clone())),
        ("scope", entry.scope.clone()),
        ("topic", entry.topic.clone()),
        ("id", entry.id.clone()),
        ("received", Some(instant(entry.received_at))),
        ("due", (entry.status == Status::Waiting).then(|| instant(entry.due_at))),
        ("attempts", Some(entry.attempts.to_string())),
        ("error", entry.error.clone()),
        ("params", params),
        ("query", Some(stored.query).filter(|query| !query.is_empty())),
    ];
    let headers = stored.headers.iter().map(|(name, value)| ("header", format!("{name}: {value}")));
    let present = fields.into_iter().filter_map(|(name, value)| Some((name, value?)));
    let lines = present.chain(headers).map(|(name, value)| {
        format!("\n  {:<10}{}", format!("{name}:"), printable(value.as_bytes()))
    });
    Ok(format!("entry {}{}{}", entry.number, lines.collect::<String>(), quoted(&entry.body)))
}

fn shown(text: Option<&String>) -> String {
    text.map_or_else(|| "-".to_owned(), |text| printable(text.as_bytes()))
}

fn instant(unix_milliseconds: i64) -> String {
    let Ok(at) = OffsetDateTime::from_unix_timestamp(unix_milliseconds / 1000) else {
        return "-".to_owned();
    };
    let (hour, minute, second) = at.to_hms();
    format!("{}T{hour:02}:{minute:02}:{second:02}Z", at.date())
}
