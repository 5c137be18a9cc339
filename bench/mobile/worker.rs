//! Times the Rust calls that the Swift and Kotlin calls are compared with. `run.py` drives it.

use std::hint::black_box;
use std::io::stdin;
use std::time::{Duration, Instant, SystemTime};

use hookstamp::{ErrorCode, Message, Options, Request, Scheme, Verifier};
use serde::Deserialize;

const JOB_TIME: Duration = Duration::from_millis(50);
const BATCH_TIME: Duration = Duration::from_micros(250);

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Job {
    operation: String,
    scheme: String,
    secrets: Vec<String>,
    endpoint_id: Option<String>,
    url: Option<String>,
    other_headers: Vec<(String, String)>,
    header_count: usize,
    file: String,
}

fn now() -> i64 {
    SystemTime::UNIX_EPOCH.elapsed().expect("the clock is after 1970").as_secs() as i64
}

/// The best of many short batches, some of which no other process interrupts.
fn microseconds(call: impl Fn() -> bool) -> f64 {
    let (job_start, mut calls, mut best) = (Instant::now(), 1, f64::INFINITY);
    while job_start.elapsed() < JOB_TIME {
        let start = Instant::now();
        for _ in 0..calls {
            assert!(black_box(call()), "a wrong result");
        }
        let elapsed = start.elapsed();
        best = best.min(elapsed.as_secs_f64() * 1e6 / f64::from(calls));
        calls *= if elapsed < BATCH_TIME { 2 } else { 1 };
    }
    best
}

fn measure(job: &Job) -> Result<f64, Box<dyn std::error::Error>> {
    let options = Options { endpoint_id: job.endpoint_id.as_deref(), ..Options::default() };
    let build = |secrets| Verifier::with_options(&Scheme::named(&job.scheme)?, secrets, &options);
    let verifier = build(job.secrets.as_slice())?;
    let signer = build(&job.secrets[job.secrets.len() - 1..])?.signer()?;

    let body = std::fs::read(&job.file)?;
    let message = Message { url: job.url.as_deref(), ..Message::new(&body, now()) };
    let signed = signer.sign_request(&message)?;
    let headers = [signed.headers, job.other_headers.clone()].concat()[..job.header_count].to_vec();
    let request = Request { url: signed.url.as_deref(), ..Request::new(&body, &headers) };
    let forged = Request { body: &body[1..], ..request };
    let verify = |request| verifier.verify_request(black_box(request), now());

    Ok(match job.operation.as_str() {
        "verify" => microseconds(|| verify(&request).is_ok()),
        "reject" => microseconds(|| {
            verify(&forged).is_err_and(|error| error.code() == ErrorCode::SignatureMismatch)
        }),
        "event-type" => microseconds(|| verify(&request).is_ok_and(|it| it.event_type().is_some())),
        "build" => microseconds(|| {
            build(&job.secrets).is_ok_and(|it| it.verify_request(&request, now()).is_ok())
        }),
        "sign" => microseconds(|| signer.sign(&Message { id: Some("msg_1"), ..message }).is_ok()),
        other => return Err(format!("no operation called {other}").into()),
    })
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    for line in stdin().lines() {
        println!("{}", measure(&serde_json::from_str(&line?)?)?);
    }
    Ok(())
}
