use std::path::PathBuf;

use hookstamp::{ErrorClass, Request, Verifier};

use crate::input;
use crate::options::{WebhookArgs, time_or_now};
use crate::output::{Failure, Output, Result, Status};
use crate::saved_request::{MAX_HEAD_BYTES, SavedRequest};
use crate::verdict::Verdict;

const AFTER_HELP: &str = "\
Examples:
  hookstamp verify --scheme stripe request.http
  hookstamp verify --scheme github -H 'X-Hub-Signature-256: sha256=7571…' body.json
  hookstamp verify -H @headers.txt body.json";

/// Check a request, and find out why if it fails
#[derive(Debug, clap::Args)]
#[command(after_help = AFTER_HELP)]
pub(crate) struct Args {
    /// A saved HTTP request or, with -H, the body alone [default: standard input]
    file: Option<PathBuf>,

    /// A header as 'Name: value', or @FILE for a file of them; repeat it
    #[arg(short = 'H', long)]
    header: Vec<String>,

    /// The URL that the sender called [default: https:// and the request's host and path]
    #[arg(long)]
    url: Option<String>,

    /// The HTTP method [default: the request's, or POST]
    #[arg(long)]
    method: Option<String>,

    /// When the request arrived, in Unix seconds [default: now]
    #[arg(long, value_name = "SECONDS")]
    now: Option<f64>,

    /// How far the timestamp may be from --now [default: the scheme's window]
    #[arg(long, value_name = "SECONDS")]
    tolerance: Option<f64>,

    #[command(flatten)]
    webhook: WebhookArgs,
}

pub(crate) fn run(args: &Args, output: Output) -> Result<Status> {
    let verifier = args.webhook.verifier(args.tolerance)?;
    let headers = input::headers(&args.header)?;
    let limit = verifier.max_body_bytes().saturating_add(MAX_HEAD_BYTES);
    let file = input::bytes(args.file.as_deref(), limit)?;
    if file.len() > limit {
        verifier.check_body_size(file.len())?;
    }
    let saved = if args.header.is_empty() {
        SavedRequest::parse(&file)
            .map_err(|error| Failure::argument(format!("cannot read the request: {error}")))?
    } else {
        SavedRequest { headers, body: file.as_slice().into(), ..SavedRequest::default() }
    };

    let (verdict, status) = check(args, &verifier, &saved)?;
    output.print(&verdict.value, &verdict.text)?;
    Ok(status)
}

fn check(args: &Args, verifier: &Verifier, saved: &SavedRequest<'_>) -> Result<(Verdict, Status)> {
    let now = time_or_now(args.now)?;
    let url = args.url.clone().or_else(|| saved.url());
    let request = Request {
        url: url.as_deref(),
        method: args.method.as_deref().or(saved.method),
        ..Request::new(&saved.body, &saved.headers)
    };
    let error = match verifier.verify_request(&request, now) {
        Ok(delivery) => return Ok((Verdict::genuine(&delivery), Status::Done)),
        Err(error) if error.code().class() == ErrorClass::Config => return Err(error.into()),
        Err(error) => error,
    };

    let mut verdict = Verdict::rejected(error.code(), &verifier.diagnose_thoroughly(&request, now));
    if error.skew().is_some() {
        if args.now.is_none() {
            verdict.add("note", "to check a saved request as of its arrival, pass --now");
        }
    } else if let Some(stated) = saved.other_length {
        let held = saved.body.len();
        let note = format!(
            "Content-Length says {stated} bytes but the file holds {held}: \
             the body was changed on the way or when it was saved"
        );
        verdict.add("note", &note);
    }
    Ok((verdict, Status::Rejected))
}
