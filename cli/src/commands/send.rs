use std::error::Error;
use std::iter::successors;
use std::net::IpAddr;
use std::path::PathBuf;
use std::time::Duration;

use hookstamp::samples::{self, SignedEvent, Wanted};
use hookstamp::{Message, Scheme, SignedRequest};
use reqwest::header::{CONTENT_TYPE, HeaderMap, HeaderName, HeaderValue};
use reqwest::{Client, StatusCode, Url, redirect};
use serde_json::json;

use super::{block_on, sign, web_url};
use crate::input;
use crate::options::{WebhookArgs, time_or_now};
use crate::output::{Failure, Output, Result, Status, quoted};
use crate::saved_request::Header;

/// How much of the endpoint's answer is read and shown.
const MAX_ANSWER_BYTES: usize = 4096;

const AFTER_HELP: &str = "\
Examples:
  hookstamp send --scheme bona-fide --event envelope.completed http://localhost:8000/hooks
  hookstamp send --scheme stripe http://localhost:8000/hooks event.json";

/// Send a signed sample event, or a file, to your own endpoint
#[derive(Debug, clap::Args)]
#[command(after_help = AFTER_HELP)]
pub(crate) struct Args {
    /// The endpoint. Redirects are not followed
    url: String,

    /// The body, or - for standard input [default: a sample event]
    file: Option<PathBuf>,

    /// The type of the sample event
    #[arg(long, value_name = "TYPE", conflicts_with = "file")]
    event: Option<String>,

    /// The message id; use one twice to try out duplicates [default: a new one]
    #[arg(long)]
    id: Option<String>,

    /// The time of signing, in Unix seconds [default: now]
    #[arg(long, value_name = "SECONDS")]
    timestamp: Option<f64>,

    /// Another header as 'Name: value', or @FILE for a file of them; repeat it
    #[arg(short = 'H', long)]
    header: Vec<String>,

    /// The URL to sign, if the endpoint expects to be behind a proxy
    #[arg(long, value_name = "URL")]
    public_url: Option<String>,

    /// How long to wait for the answer
    #[arg(long, value_name = "SECONDS", default_value_t = 10)]
    timeout: u32,

    #[command(flatten)]
    webhook: WebhookArgs,
}

pub(crate) fn run(args: &Args, output: Output) -> Result<Status> {
    let mut url = web_url(&args.url)?;
    let verifier = args.webhook.verifier(None)?;
    let timestamp = time_or_now(args.timestamp)?;
    let id = args.id.clone().map_or_else(hookstamp::generate_id, Ok)?;
    let signer = verifier.signer()?;
    let signed_url = Some(args.public_url.as_deref().unwrap_or(url.as_str()));
    let (body, signed) = match &args.file {
        Some(path) => {
            let body = sign::read_body(&verifier, Some(path))?;
            let message =
                Message { id: Some(&id), url: signed_url, ..Message::new(&body, timestamp) };
            let signed = signer.sign_request(&message)?;
            (body, signed)
        }
        None => {
            let topic = args.event.as_deref().unwrap_or_else(|| usual_topic(verifier.scheme()));
            let wanted = Wanted { id: Some(&id), url: signed_url, ..Wanted::new(topic, timestamp) };
            let SignedEvent { body, headers, url, .. } = samples::signed_event(&signer, &wanted)?;
            (body.into_bytes(), SignedRequest { headers, url })
        }
    };
    if let Some(signed_url) = signed.url.as_deref().filter(|_| verifier.scheme().needs_url()) {
        url.set_query(web_url(signed_url)?.query());
    }
    let mut headers = input::headers(&args.header)?;
    for (name, value) in signed.headers {
        // The user's own `-H 'X-GitHub-Event: …'` replaces the sample's, but never a signature.
        let is_signed = verifier.scheme().header_names().contains(&name.to_ascii_lowercase());
        if is_signed || !headers.iter().any(|(given, _)| given.eq_ignore_ascii_case(&name)) {
            headers.push((name, value.into_bytes()));
        }
    }

    let timeout = Duration::from_secs(args.timeout.into());
    let (status, answer) = block_on(post(url, header_map(headers)?, body, timeout))?;
    let ok = status.is_success();
    let value =
        json!({ "ok": ok, "status": status.as_u16(), "body": String::from_utf8_lossy(&answer) });
    let outcome = if ok { "accepted" } else { "refused" };
    output.print(&value, &format!("{outcome}: {status}{}", quoted(&answer)))?;
    Ok(if ok { Status::Done } else { Status::Rejected })
}

fn usual_topic(scheme: &Scheme) -> &'static str {
    let known = samples::event_types(scheme.name());
    known.into_iter().find(|name| name.ends_with(".completed")).unwrap_or("webhook.test")
}

fn header_map(headers: Vec<Header>) -> Result<HeaderMap> {
    let mut map = HeaderMap::new();
    for (name, value) in headers {
        let invalid = || Failure::argument(format!("the header {name} cannot be sent as given"));
        let value = HeaderValue::try_from(value).map_err(|_| invalid())?;
        let key = HeaderName::try_from(&name).map_err(|_| invalid())?;
        map.try_append(key, value).map_err(|_| invalid())?;
    }
    map.entry(CONTENT_TYPE).or_insert(HeaderValue::from_static("application/json"));
    Ok(map)
}

async fn post(
    url: Url,
    headers: HeaderMap,
    body: Vec<u8>,
    timeout: Duration,
) -> Result<(StatusCode, Vec<u8>)> {
    #[allow(deprecated, reason = "ring lacks post-quantum key exchange, but builds without CMake")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let mut client = Client::builder()
        .user_agent(concat!("hookstamp/", env!("CARGO_PKG_VERSION")))
        .redirect(redirect::Policy::none())
        .timeout(timeout);
    if is_loopback(&url) {
        client = client.no_proxy();
    }
    if url.scheme() == "http" {
        // Loading the system's certificates takes longer than the rest of the command.
        client = client.tls_certs_only([]);
    }
    let request = client.build().map_err(no_answer)?.post(url).headers(headers).body(body);
    let mut response = request.send().await.map_err(no_answer)?;

    // The status is the verdict, so an answer whose body breaks off is shown as far as it came.
    let mut answer = Vec::new();
    while answer.len() < MAX_ANSWER_BYTES
        && let Ok(Some(chunk)) = response.chunk().await
    {
        answer.extend_from_slice(&chunk);
    }
    answer.truncate(MAX_ANSWER_BYTES);
    Ok((response.status(), answer))
}

fn is_loopback(url: &Url) -> bool {
    let host = url.host_str().unwrap_or_default().trim_matches(['[', ']']);
    host == "localhost" || host.parse::<IpAddr>().is_ok_and(|address| address.is_loopback())
}

fn no_answer(error: reqwest::Error) -> Failure {
    // The URL may hold a password, and only the innermost cause says anything of use.
    let error = error.without_url();
    let cause = successors(Some(&error as &dyn Error), |&error| error.source()).last();
    Failure::network(format!("no answer from the endpoint: {}", cause.unwrap_or(&error)))
}
