//! The rules of receiving, through the public API.

mod admission;
mod answers;
mod events;
mod handshakes;
mod keys;
mod life;
#[cfg(feature = "samples")]
mod samples;

use hookstamp::receipt::{
    Answer, Decision, Incoming, Job, Receiver, ReceiverOptions, StoreKind, Ticket,
};
use hookstamp::{Message, Options, Scheme, Verifier};

const NOW: i64 = 1_800_000_000;
const SECRET: &str = "whsec_MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw";

fn verifier(scheme: &str) -> Verifier {
    Verifier::with_options(&Scheme::named(scheme).unwrap(), [SECRET], &Options::default()).unwrap()
}

fn with_store() -> ReceiverOptions<'static> {
    ReceiverOptions { store: StoreKind::Embedded, ..Default::default() }
}

fn header<'a>(answer: &'a Answer, name: &str) -> Option<&'a str> {
    answer.headers.iter().find(|(given, _)| *given == name).map(|(_, value)| value.as_str())
}

/// A request that a test builds and then presents to a receiver.
#[derive(Clone)]
struct Call {
    verifier: Verifier,
    method: &'static str,
    target: String,
    origin: Option<&'static str>,
    headers: Vec<(String, String)>,
    body: String,
}

impl Call {
    fn unsigned(verifier: &Verifier, body: &str) -> Self {
        Self {
            verifier: verifier.clone(),
            method: "POST",
            target: "/hooks".to_owned(),
            origin: Some("http://127.0.0.1:8000"),
            headers: Vec::new(),
            body: body.to_owned(),
        }
    }

    fn signed(scheme: &str, body: &str) -> Self {
        Self::unsigned(&verifier(scheme), body).sign("evt_1", NOW, None)
    }

    fn get(scheme: &str, target: &str) -> Self {
        Self { method: "GET", ..Self::unsigned(&verifier(scheme), "").to(target) }
    }

    fn sign(self, id: &str, timestamp: i64, url: Option<&str>) -> Self {
        let message =
            Message { id: Some(id), url, ..Message::new(self.body.as_bytes(), timestamp) };
        Self { headers: self.verifier.signer().unwrap().sign_headers(&message).unwrap(), ..self }
    }

    fn to(self, target: &str) -> Self {
        Self { target: target.to_owned(), ..self }
    }

    fn with_header(mut self, name: &str, value: &str) -> Self {
        self.headers.push((name.to_owned(), value.to_owned()));
        self
    }

    fn incoming(&self) -> Incoming<'_, Vec<(String, String)>> {
        let Self { method, target, origin, headers, body, .. } = self;
        Incoming { method, target, origin: *origin, headers, body: body.as_bytes() }
    }

    fn decide(&self, options: &ReceiverOptions<'_>) -> hookstamp::Result<Decision<'_>> {
        Receiver::new(options)?.receive(&self.verifier, &self.incoming(), NOW)
    }

    /// The ticket of a job started with the user's scope and key.
    fn ticket(
        &self,
        options: &ReceiverOptions<'_>,
        scope: Option<&str>,
        key: Option<&str>,
    ) -> hookstamp::Result<Option<Ticket>> {
        let mut job = self.job_with(options);
        job.start(scope, key).map(|_| job.ticket().cloned())
    }

    fn answer_with(&self, options: &ReceiverOptions<'_>) -> Answer {
        match self.decide(options).unwrap() {
            Decision::Answer(answer) => answer,
            Decision::Handle(..) => panic!("{} reached a handler", self.body),
        }
    }

    fn job_with(&self, options: &ReceiverOptions<'_>) -> Job {
        match self.decide(options).unwrap() {
            Decision::Answer(answer) => panic!("{} reached no handler: {answer:?}", self.target),
            Decision::Handle(_, job) => job,
        }
    }

    fn answer(&self) -> Answer {
        self.answer_with(&ReceiverOptions::default())
    }

    fn job(&self) -> Job {
        self.job_with(&ReceiverOptions::default())
    }
}
