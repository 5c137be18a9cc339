use hookstamp::{Message, Options, Request, Result, Scheme, Secret, Verifier};

use crate::failure::{Outcome, invalid_argument};
use crate::frame::{Arguments, Frame};

type HeaderLines<'a> = Vec<(&'a [u8], &'a [u8])>;

/// A verifier, which also signs unless it holds only public keys.
#[derive(Debug, uniffi::Object)]
pub(crate) struct Engine(Verifier);

#[uniffi::export]
impl Engine {
    /// In: scheme, tolerance?, body limit?, endpoint id?, then for each secret whether it is raw, and itself.
    #[uniffi::constructor]
    fn build(frame: Frame) -> Outcome<Self> {
        Ok(Self(frame.read_secretly(verifier)?))
    }

    /// In: a request. Out: id?, timestamp?, secret index.
    fn verify(&self, frame: Frame) -> u64 {
        frame.answer(|arguments, reply| {
            with_request(arguments, |request, now| {
                let delivery = self.0.verify_request(request, now)?;
                reply.optional_text(delivery.header_id()).optional_number(delivery.timestamp());
                reply.number(delivery.secret_index() as i64);
                Ok(())
            })
        })
    }

    /// In: a request. Out: cause, error code?, message, skew?.
    fn diagnose(&self, frame: Frame) -> u64 {
        frame.answer(|arguments, reply| {
            with_request(arguments, |request, now| {
                let diagnosis = self.0.diagnose(request, now);
                reply.text(diagnosis.cause.as_str());
                reply.optional_text(diagnosis.code.map(|code| code.as_str()));
                reply.text(&diagnosis.message).optional_number(diagnosis.skew);
                Ok(())
            })
        })
    }

    /// In: a body. Out: its event type?.
    fn event_type(&self, frame: Frame) -> u64 {
        frame.answer(|arguments, reply| {
            reply.optional_text(self.0.scheme().event_type(arguments.body).as_deref());
            Ok(())
        })
    }

    /// In: a message. Out: the signature.
    fn sign(&self, frame: Frame) -> u64 {
        frame.answer(|arguments, reply| {
            reply.text(&self.0.signer()?.sign(&message(arguments)?)?);
            Ok(())
        })
    }

    /// In: a message. Out: the headers.
    fn sign_headers(&self, frame: Frame) -> u64 {
        frame.answer(|arguments, reply| {
            reply.pairs(&self.0.signer()?.sign_headers(&message(arguments)?)?);
            Ok(())
        })
    }

    /// In: a message. Out: the headers, URL?.
    fn sign_request(&self, frame: Frame) -> u64 {
        frame.answer(|arguments, reply| {
            let signed = self.0.signer()?.sign_request(&message(arguments)?)?;
            reply.pairs(&signed.headers).optional_text(signed.url.as_deref());
            Ok(())
        })
    }

    /// Lets Kotlin refuse a body before it copies it out of the heap.
    fn check_body_size(&self, length: u32) -> Outcome<()> {
        Ok(self.0.check_body_size(length as usize)?)
    }

    /// A bit for the length, modulo 64, of each header name that verifying reads. With it a package
    /// can leave out most of a request's other headers without looking at their text.
    fn header_name_lengths(&self) -> i64 {
        self.0.scheme().header_names().iter().fold(0, |bits, name| bits | 1 << (name.len() % 64))
    }

    fn scheme_name(&self) -> String {
        self.0.scheme().name().to_owned()
    }

    fn challenge_response(&self, challenge: &str) -> Outcome<String> {
        Ok(self.0.challenge_response(challenge)?)
    }

    fn verify_challenge_response(&self, challenge: &str, response: &str) -> Outcome<()> {
        Ok(self.0.verify_challenge_response(challenge, response)?)
    }
}

fn verifier(mut arguments: Arguments<'_>) -> Result<Verifier> {
    let scheme = match arguments.text()? {
        description if description.contains('{') => Scheme::from_json(description)?,
        name => Scheme::named(name)?,
    };
    let options = Options {
        tolerance: arguments.optional_number().map(|bits| f64::from_bits(bits as u64)),
        max_body_bytes: arguments.optional_number().map(body_limit).transpose()?,
        endpoint_id: arguments.optional_text()?,
    };
    let mut secrets = Vec::new();
    while !arguments.is_empty() {
        let is_raw = arguments.number() != 0;
        secrets.push(if is_raw {
            Secret::Raw(arguments.bytes())
        } else {
            Secret::Text(arguments.text()?)
        });
    }
    Verifier::with_options(&scheme, secrets, &options)
}

fn body_limit(bytes: i64) -> Result<usize> {
    usize::try_from(bytes).map_err(|_| invalid_argument("maxBodyBytes must not be negative"))
}

/// A request is a body, now, URL?, method?, then the name and value of each header line.
fn with_request(
    mut arguments: Arguments<'_>,
    call: impl FnOnce(&Request<'_, HeaderLines<'_>>, i64) -> Result<()>,
) -> Result<()> {
    let now = arguments.time()?;
    let (url, method) = (arguments.optional_text()?, arguments.optional_text()?);
    let mut headers = Vec::with_capacity(24);
    while !arguments.is_empty() {
        headers.push((arguments.bytes(), arguments.bytes()));
    }
    call(&Request { body: arguments.body, headers: &headers, url, method }, now)
}

/// A message is a body, timestamp, id?, URL?, method?.
fn message(mut arguments: Arguments<'_>) -> Result<Message<'_>> {
    Ok(Message {
        body: arguments.body,
        timestamp: arguments.time()?,
        id: arguments.optional_text()?,
        url: arguments.optional_text()?,
        method: arguments.optional_text()?,
    })
}
