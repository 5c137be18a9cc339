//! The operations behind the `Webhook` class.

use hookstamp::{
    Delivery, Error, ErrorCode, Message, Options, Request, Result, Scheme, Secret, Verifier,
};

use crate::frame::{Frame, HeaderLines, Value, utf8};
use crate::{handles, json, nothing};

pub(crate) fn open(frame: &mut Frame<'_>) -> Result<String> {
    let scheme = scheme(frame)?;
    let options = Options {
        tolerance: frame.optional_number("tolerance")?,
        max_body_bytes: frame.optional_count("maxBodyBytes")?,
        endpoint_id: frame.optional_text("endpointId")?,
    };
    let secrets = frame.map(secret).collect::<Result<Vec<_>>>()?;
    let verifier = Verifier::with_options(&scheme, secrets, &options)?;
    let limit = verifier.max_body_bytes();
    Ok(json(&(handles::keep(verifier), scheme.name(), limit, scheme.needs_url())))
}

pub(crate) fn scheme(frame: &mut Frame<'_>) -> Result<Scheme> {
    let Some(text) = frame.optional_text("scheme")? else {
        return Ok(Scheme::default());
    };
    let description = text.trim_start_matches('\u{feff}').trim_start();
    if description.starts_with('{') { Scheme::from_json(description) } else { Scheme::named(text) }
}

pub(crate) fn secret(value: Value<'_>) -> Result<Secret<'_>> {
    match value {
        Value::Absent => Ok(Secret::Text("")),
        Value::Text(text) => utf8(text).map(Secret::Text),
        Value::Bytes(key) => Ok(Secret::Raw(key)),
        Value::Number(_) | Value::Other => Err(Error::new(
            ErrorCode::InvalidSecret,
            "a secret must be a string, or the raw key as bytes; give several in an array",
        )),
    }
}

pub(crate) fn header_names(frame: &mut Frame<'_>) -> Result<String> {
    let verifier = handles::next::<Verifier>(frame)?;
    let scheme = verifier.scheme();
    Ok(json(&(scheme.header_names(), hookstamp::receipt::header_names(scheme))))
}

pub(crate) fn check_body_size(frame: &mut Frame<'_>) -> Result<String> {
    let verifier = handles::next::<Verifier>(frame)?;
    verifier.check_body_size(frame.number("the size")? as usize)?;
    nothing()
}

fn with_request<T>(
    frame: &mut Frame<'_>,
    body: &[u8],
    then: impl FnOnce(&Verifier, &Request<'_, HeaderLines<'_>>, i64) -> T,
) -> Result<T> {
    let verifier = handles::next::<Verifier>(frame)?;
    let now = frame.time("now")?;
    let (url, method) = (frame.optional_text("url")?, frame.optional_text("method")?);
    let headers = frame.headers(verifier.scheme().header_names())?;
    Ok(then(&verifier, &Request { body, headers: &headers, url, method }, now))
}

pub(crate) fn verify(frame: &mut Frame<'_>, body: &[u8]) -> Result<String> {
    let wants_facts = frame.flag();
    with_request(frame, body, |verifier, request, now| {
        let delivery = verifier.verify_request(request, now)?;
        Ok(if wants_facts { facts(&delivery) } else { String::new() })
    })?
}

/// `secret index,timestamp,id`, with nothing for what is absent. Quicker to read than JSON.
pub(crate) fn facts(delivery: &Delivery<'_>) -> String {
    let id = delivery.header_id().unwrap_or_default();
    let mut digits = itoa::Buffer::new();
    let mut facts = String::with_capacity(24 + id.len());
    facts.push_str(digits.format(delivery.secret_index()));
    facts.push(',');
    facts.push_str(delivery.timestamp().map_or("", |timestamp| digits.format(timestamp)));
    facts.push(',');
    facts.push_str(id);
    facts
}

/// `=` and the type, or nothing. The mark keeps a type from being read as a failure.
pub(crate) fn event_type(frame: &mut Frame<'_>, body: &[u8]) -> Result<String> {
    let verifier = handles::next::<Verifier>(frame)?;
    Ok(verifier.scheme().event_type(body).map(|name| ["=", &name].concat()).unwrap_or_default())
}

pub(crate) fn diagnose(frame: &mut Frame<'_>, body: &[u8]) -> Result<String> {
    let found =
        with_request(frame, body, |verifier, request, now| verifier.diagnose(request, now))?;
    let code = found.code.map(|code| code.as_str());
    Ok(json(&(found.cause.as_str(), code, &found.message, found.skew)))
}

fn message<'f: 'a, 'a>(frame: &mut Frame<'f>, body: &'a [u8]) -> Result<Message<'a>> {
    Ok(Message {
        body,
        id: frame.optional_text("the id")?,
        timestamp: frame.time("the timestamp")?,
        url: frame.optional_text("url")?,
        method: frame.optional_text("method")?,
    })
}

pub(crate) fn sign(frame: &mut Frame<'_>, body: &[u8]) -> Result<String> {
    let signer = handles::next::<Verifier>(frame)?.signer()?;
    Ok(json(&signer.sign(&message(frame, body)?)?))
}

pub(crate) fn sign_headers(frame: &mut Frame<'_>, body: &[u8]) -> Result<String> {
    let signer = handles::next::<Verifier>(frame)?.signer()?;
    Ok(json(&signer.sign_headers(&message(frame, body)?)?))
}

pub(crate) fn sign_request(frame: &mut Frame<'_>, body: &[u8]) -> Result<String> {
    let signer = handles::next::<Verifier>(frame)?.signer()?;
    let signed = signer.sign_request(&message(frame, body)?)?;
    Ok(json(&(signed.headers, signed.url)))
}

pub(crate) fn answer_challenge(frame: &mut Frame<'_>) -> Result<String> {
    let verifier = handles::next::<Verifier>(frame)?;
    Ok(json(&verifier.challenge_response(frame.text("the challenge")?)?))
}

pub(crate) fn check_challenge(frame: &mut Frame<'_>) -> Result<String> {
    let verifier = handles::next::<Verifier>(frame)?;
    let challenge = frame.text("the challenge")?;
    let response = frame.optional_text("the response")?.unwrap_or_default();
    verifier.verify_challenge_response(challenge, response)?;
    nothing()
}
