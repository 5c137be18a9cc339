use std::future::poll_fn;
use std::net::Ipv4Addr;
use std::pin::Pin;
use std::sync::Arc;
use std::time::Duration;

use axum::body::{Body, HttpBody};
use axum::extract::State;
use axum::http::request::Parts;
use axum::http::{HeaderName, HeaderValue, StatusCode};
use axum::response::{AppendHeaders, IntoResponse, Response};
use hookstamp::receipt::{
    Allowance, Answer, BODY_TIMEOUT_SECONDS, Decision, Incoming, Receiver, ReceiverOptions, Refusal,
};
use hookstamp::{ErrorCode, Request, Verifier};
use serde_json::json;
use tokio::net::TcpListener;
use tokio::time::timeout;

use super::{block_on, web_url};
use crate::options::{WebhookArgs, time_or_now};
use crate::output::{Failure, Output, Result, Status, printable, quoted};
use crate::verdict::Verdict;

/// How much of each body is shown in a terminal. `--json` has all of it.
const MAX_SHOWN_BYTES: usize = 8192;

/// Receive webhooks on loopback, printing and checking each one
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  hookstamp listen --scheme github --port 8787")]
pub(crate) struct Args {
    /// The port on 127.0.0.1; 0 picks a free one
    #[arg(short, long, default_value_t = 8787)]
    port: u16,

    /// Where senders reach this through a tunnel, such as https://hooks.example, for schemes
    /// that sign the URL
    #[arg(long, value_name = "ORIGIN")]
    public_origin: Option<String>,

    /// The token that Meta's subscription handshake must carry
    #[arg(long, value_name = "TOKEN", env = "HOOKSTAMP_VERIFY_TOKEN", hide_env_values = true)]
    verify_token: Option<String>,

    /// How far a timestamp may be from the clock [default: the scheme's window]
    #[arg(long, value_name = "SECONDS")]
    tolerance: Option<f64>,

    #[command(flatten)]
    webhook: WebhookArgs,
}

#[derive(Debug)]
struct Listener {
    verifier: Verifier,
    receiver: Receiver,
    origin: Option<String>,
    output: Output,
}

pub(crate) fn run(args: &Args, output: Output) -> Result<Status> {
    let verifier = args.webhook.verifier(args.tolerance)?;
    let receiver = Receiver::new(&ReceiverOptions {
        verify_token: args.verify_token.as_deref(),
        ..ReceiverOptions::default()
    })?;
    let origin = args.public_origin.as_deref().map(origin_alone).transpose()?;
    let listener = Arc::new(Listener { verifier, receiver, origin, output });
    let app = axum::Router::new().fallback(handle).with_state(listener);

    block_on(async {
        let fail =
            |error| Failure::network(format!("cannot listen on port {}: {error}", args.port));
        let socket = TcpListener::bind((Ipv4Addr::LOCALHOST, args.port)).await.map_err(fail)?;
        let url = format!("http://{}/", socket.local_addr().map_err(fail)?);
        output.print(&json!({ "listening": url }), &format!("listening on {url}"))?;
        axum::serve(socket, app).await.map_err(fail)?;
        Ok(Status::Done)
    })
}

fn origin_alone(text: &str) -> Result<String> {
    let url = web_url(text)?;
    if url.path() != "/" || url.query().is_some() {
        return Err(Failure::argument("--public-origin takes no path: the request has its own"));
    }
    Ok(text.trim_end_matches('/').to_owned())
}

async fn handle(
    State(listener): State<Arc<Listener>>,
    request: axum::extract::Request,
) -> Response {
    let (head, body) = request.into_parts();
    let patience = Duration::from_secs(BODY_TIMEOUT_SECONDS);
    let body = timeout(patience, read_body(&listener.verifier, body)).await;
    let body = body.unwrap_or(Err(Refusal::TimedOut));

    // A diagnosis hashes the body many times, and printing can block.
    let task = tokio::task::spawn_blocking(move || {
        let (verdict, response) = match &body {
            Ok(body) => listener.check(&head, body)?,
            Err(refusal) => {
                let Listener { receiver, verifier, .. } = &*listener;
                let answer = receiver.refuse(Some(verifier), refusal.clone(), time_or_now(None)?);
                (Verdict::unchecked(&answer), respond(&answer))
            }
        };
        listener.report(&head, &body.unwrap_or_default(), verdict, response.status())?;
        Ok::<_, Failure>(response)
    });
    match task.await {
        Ok(Ok(response)) => response,
        _ => StatusCode::INTERNAL_SERVER_ERROR.into_response(),
    }
}

async fn read_body(verifier: &Verifier, mut body: Body) -> Result<Vec<u8>, Refusal> {
    if body.size_hint().lower() > verifier.max_body_bytes() as u64 {
        return Err(Refusal::TooLarge);
    }
    let (mut bytes, mut allowance) = (Vec::new(), Allowance::new(verifier));
    while let Some(frame) = poll_fn(|context| Pin::new(&mut body).poll_frame(context)).await {
        let piece = frame.map_err(|_| Refusal::Incomplete)?.into_data().unwrap_or_default();
        allowance.hold(bytes.len() + piece.len())?;
        bytes.extend_from_slice(&piece);
    }
    Ok(bytes)
}

impl Listener {
    fn check(&self, head: &Parts, body: &[u8]) -> Result<(Verdict, Response)> {
        let now = time_or_now(None)?;
        let host = head.headers.get("host").and_then(|host| host.to_str().ok());
        let local = || format!("http://{}", host.unwrap_or("127.0.0.1"));
        let origin = self.origin.clone().unwrap_or_else(local);
        let target = head.uri.path_and_query().map_or("/", |target| target.as_str());
        let (method, headers) = (head.method.as_str(), &head.headers);
        let incoming = Incoming { method, target, origin: Some(&origin), headers, body };

        Ok(match self.receiver.receive(&self.verifier, &incoming, now)? {
            Decision::Handle(delivery, job) => {
                (Verdict::genuine(&delivery), respond(&job.success()))
            }
            Decision::Answer(answer) => {
                let url = origin + target;
                let request = Request { body, headers, url: Some(&url), method: Some(method) };
                let verdict = match answer.code {
                    None | Some(ErrorCode::InvalidPayload) => Verdict::unchecked(&answer),
                    Some(code) => Verdict::rejected(code, &self.verifier.diagnose(&request, now)),
                };
                (verdict, respond(&answer))
            }
        })
    }

    /// The query is left out, because it can hold a token.
    fn report(&self, head: &Parts, body: &[u8], verdict: Verdict, sent: StatusCode) -> Result<()> {
        let Verdict { mut value, text } = verdict;
        let (method, path) = (head.method.as_str(), head.uri.path());
        let headers: Vec<_> =
            head.headers.iter().map(|(name, value)| (name.as_str(), shown(name, value))).collect();

        let mut text = format!("\n{method} {} -> {sent}\n{text}", printable(path.as_bytes()));
        text.extend(headers.iter().map(|(name, value)| format!("\n  > {name}: {value}")));
        text += &quoted(&body[..body.len().min(MAX_SHOWN_BYTES)]);
        if body.len() > MAX_SHOWN_BYTES {
            text += &format!("\n  ({} bytes in all; --json prints them)", body.len());
        }
        value["status"] = sent.as_u16().into();
        value["request"] = json!({
            "method": method,
            "path": path,
            "headers": headers,
            "body": String::from_utf8_lossy(body),
        });
        self.output.print(&value, &text)
    }
}

/// A header's value, unless it may be a credential: GitLab sends the secret itself in one.
fn shown(name: &HeaderName, value: &HeaderValue) -> String {
    let words = ["auth", "cookie", "key", "secret", "token"];
    if words.iter().any(|word| name.as_str().contains(word)) {
        return "(hidden)".to_owned();
    }
    printable(value.as_bytes())
}

fn respond(answer: &Answer) -> Response {
    let headers = AppendHeaders(answer.headers.clone());
    (status(answer.status), headers, Body::from(answer.body.clone())).into_response()
}

fn status(code: u16) -> StatusCode {
    StatusCode::from_u16(code).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR)
}
