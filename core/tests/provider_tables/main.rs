//! Keeps the tables of `docs/providers.md` equal to what the scheme table says.

mod events;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{env, fs};

use hookstamp::receipt::{Answer, Level, Log};
use hookstamp::scheme::{Algorithm, Encoding, KeyFormat, TimestampFormat, Variant};
use hookstamp::{Description, Scheme};
use serde_json::Value;

const MARKER: &str = "core/src/scheme/table.json -->\n";

/// The schemes that pass an example from their provider's documentation or tests.
const PUBLISHED: &str = "adyen bitbucket box coinbase-commerce github hubspot line meta openai \
    paddle pagerduty razorpay replicate sendgrid shopify slack square standard svix twilio";

fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(path)
}

fn read_vectors(path: &Path) -> Vec<Value> {
    serde_json::from_slice(&fs::read(path).unwrap()).unwrap()
}

fn code(text: &str) -> String {
    format!("`{}`", text.replace('|', "\\|"))
}

fn signature(description: &Description) -> String {
    let place = match (&description.headers.signature, &description.signature_parameter) {
        (Some(header), _) => format!("{header}: "),
        (None, parameter) => format!("?{}=", parameter.as_ref().unwrap()),
    };
    let encoding = if description.encoding == Encoding::Hex { "<hex>" } else { "<base64>" };
    code(&(place + &description.signature_format.replace("{signature}", encoding)))
}

fn signed_content(description: &Description) -> String {
    if description.variant == Some(Variant::Twilio) {
        return "`{url}`, then a form's fields".to_owned();
    }
    let unit = match description.timestamp_format {
        TimestampFormat::Seconds => "",
        TimestampFormat::Milliseconds => " (milliseconds)",
        TimestampFormat::Rfc3339 => " (RFC 3339)",
    };
    code(&description.signed_content) + unit
}

fn algorithm_and_key(description: &Description) -> [String; 2] {
    let algorithm = match description.algorithm {
        Algorithm::HmacSha256 => "HMAC-SHA256",
        Algorithm::HmacSha1 => "HMAC-SHA1",
        Algorithm::HmacSha512 => "HMAC-SHA512",
        Algorithm::Ed25519 => "Ed25519",
        Algorithm::EcdsaP256 => "ECDSA P-256",
    };
    let key = match description.key {
        KeyFormat::Text => "text",
        KeyFormat::Hex => "hex",
        KeyFormat::Base64 => "base64",
        KeyFormat::Standard => "base64 after `whsec_`",
        KeyFormat::Base64IfPrefixed => "base64 after `whsec_`, else text",
        KeyFormat::Base64OrText => "base64 or text",
        KeyFormat::HtmlText => "text, HTML escapes undone",
    };
    [algorithm.to_owned(), key.to_owned()]
}

fn duration(seconds: u64) -> String {
    let units = [(86_400, "d"), (3600, "h"), (60, "min"), (1, "s")];
    let (size, unit) = units.into_iter().find(|(size, _)| seconds.is_multiple_of(*size)).unwrap();
    format!("{} {unit}", seconds / size)
}

fn window(scheme: &Scheme) -> String {
    match scheme.window() {
        None => "none".to_owned(),
        Some(window) if window.past == window.future => format!("±{}", duration(window.past)),
        Some(window) => format!("−{}, +{}", duration(window.past), duration(window.future)),
    }
}

fn evidence(name: &str, generated: &[Value]) -> String {
    let source = generated.iter().find(|vector| vector["scheme"] == name);
    let by_code = source.map(|vector| match vector["source"].as_str().unwrap() {
        sample if sample.starts_with("official sample") => "sample code".to_owned(),
        sdk => format!("SDK ({})", code(&Vec::from_iter(sdk.split(' ').take(2)).join(" "))),
    });
    let by_example = PUBLISHED.split(' ').find(|&published| published == name);
    let by_example = by_example.map(|name| match name {
        "bitbucket" => "published example (second-hand)".to_owned(),
        _ => "published example".to_owned(),
    });
    let found = Vec::from_iter(by_code.into_iter().chain(by_example));
    if found.is_empty() { "documentation only".to_owned() } else { found.join(", ") }
}

fn table(heads: &str, cells: impl Fn(&Scheme) -> Vec<String>) -> String {
    let rule = "---|".repeat(heads.split('|').count() + 1);
    let row =
        |name| format!("| `{name}` | {} |\n", cells(&Scheme::named(name).unwrap()).join(" | "));
    let rows: String = BTreeSet::from_iter(Scheme::names()).into_iter().map(row).collect();
    format!("| Scheme | {heads} |\n|{rule}\n{rows}")
}

fn tables() -> String {
    let signed = table("Signature | Signed content | Algorithm | Key", |scheme| {
        let description = scheme.description();
        let [algorithm, key] = algorithm_and_key(description);
        vec![signature(description), signed_content(description), algorithm, key]
    });
    let events = table("Id | Event type | Topic | Duplicate key", events::cells);
    let receiving = table("Window | Retries | Success | Rejected | Busy", |scheme| {
        let Description { success_status, rejection_status, .. } = scheme.description();
        let busy = Answer::busy(scheme, 1, Log { level: Level::Info, message: String::new() });
        let statuses = [success_status, rejection_status, &busy.status].map(u16::to_string);
        [window(scheme), events::retries(scheme)].into_iter().chain(statuses).collect()
    });
    let generated = read_vectors(&in_repository("tests/vectors/providers-generated.json"));
    let checked = table("Checked against", |scheme| vec![evidence(scheme.name(), &generated)]);
    format!(
        "
## What is signed

A `text` key is the secret as pasted, prefix and all. A scheme that signs `{{url}}` needs `url`.

{signed}
## Events

A name is a member of the signed body, unless it is called a header, and `[]` is each event of a batch. A request with
several events has no single type or topic. An empty topic cell means that the topic is the event type.

A [store](receiving.md) skips a request whose duplicate key it has seen. If the id or a named field is missing, the key
is the body's digest. Where the key needs an unsigned header, a request without it has no key and always runs.

{events}
## Windows, retries and answers

The window refuses an old replay by its signed time. Within the window, or where there is none, only a store can tell
a replay, for as long as it keeps the record. It keeps it at least as long as the provider retries; the times here are
rounded up. The last three columns are an adapter's statuses. “Busy” answers a repeat that arrives while the first
attempt is running, and is 409 only where the provider is known to retry that or retries nothing.

{receiving}
## What each was checked against

Every scheme passes [vectors](../tests/vectors) from a second implementation, written from the same descriptions.
This table gives the evidence from the provider itself: a request that its SDK or sample code made or accepted, an
example from its documentation or tests, or only its documentation and source as we read them.

{checked}"
    )
}

#[test]
fn the_page_is_current() {
    let path = in_repository("docs/providers.md");
    let page = fs::read_to_string(&path).unwrap();
    let current = [page.split_once(MARKER).unwrap().0, MARKER, &tables()].concat();
    if env::var_os("HOOKSTAMP_WRITE_TABLES").is_some() {
        return fs::write(path, current).unwrap();
    }
    assert!(page == current, "docs/providers.md is stale: run `make provider-tables`");
}
