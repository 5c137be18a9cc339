//! Reading a request's body, path and headers, with an error that names what is wrong.

use std::time::Duration;

use axum::body::HttpBody;
use axum::extract::{FromRequest, FromRequestParts, Path, Request};
use axum::http::request::Parts;
use axum::http::{HeaderMap, StatusCode};
use http_body_util::BodyExt;
use serde::de::DeserializeOwned;
use tokio::time::{Instant, timeout, timeout_at};

use super::Shared;
use super::reply::ApiError;
use crate::event::SMALL_BYTES;
use crate::gates::Pass;
use crate::space::Space;
use crate::{clock, id};

const BODY_TIMEOUT: Duration = Duration::from_secs(30);
const DISCARD_TIMEOUT: Duration = Duration::from_secs(5);
const MAX_NAME_BYTES: usize = 255;

/// The body of a request whose key has been checked.
#[derive(Debug)]
pub(super) struct Upload {
    pub(super) bytes: Vec<u8>,
    /// A large body's part of the memory for uploads.
    room: Vec<Pass>,
}

/// The ids in the path.
#[derive(Debug)]
pub(super) struct Ids<const N: usize>(pub(super) [String; N]);

impl Upload {
    /// A JSON object, whatever the content type says. No body counts as `{}`.
    pub(super) fn parse<T: DeserializeOwned>(self) -> Result<(T, Vec<Pass>), ApiError> {
        Ok((parse(&self.bytes)?, self.room))
    }
}

impl FromRequest<Shared> for Upload {
    type Rejection = ApiError;

    async fn from_request(request: Request, app: &Shared) -> Result<Self, ApiError> {
        let space = request.extensions().get::<Space>().cloned();
        let space = space.ok_or_else(|| anyhow::anyhow!("a body was read before its key"))?;
        let (mut body, limit) = (request.into_body(), app.max_request_bytes);
        let mut upload = Self { bytes: Vec::new(), room: Vec::new() };
        let mut deadline = Instant::now() + BODY_TIMEOUT;
        loop {
            let at_least = body.size_hint().lower().saturating_add(upload.bytes.len() as u64);
            if at_least > limit as u64 {
                break;
            }
            if at_least > SMALL_BYTES as u64 && upload.room.is_empty() {
                let size = body.size_hint().exact().map_or(limit as u32, |_| at_least as u32);
                upload.room.push(app.tenant_uploads.enter(space.clone(), size).await);
                upload.room.push(app.uploads.enter((), size).await);
                upload.bytes.reserve_exact(size as usize - upload.bytes.len());
                deadline = Instant::now() + BODY_TIMEOUT;
            }
            let frame = timeout_at(deadline, body.frame()).await.map_err(|_| {
                let message =
                    format!("the body did not arrive within {} s", BODY_TIMEOUT.as_secs());
                ApiError::new(StatusCode::REQUEST_TIMEOUT, "request_timeout", message)
            })?;
            let Some(frame) = frame else { return Ok(upload) };
            let frame = frame
                .map_err(|error| ApiError::invalid(format!("cannot read the body: {error}")))?;
            upload.bytes.extend_from_slice(frame.data_ref().map_or(&[], |data| data));
        }
        // A client that is still sending would see a reset connection in place of the answer.
        let discard = async move { while let Some(Ok(_)) = body.frame().await {} };
        tokio::spawn(timeout(DISCARD_TIMEOUT, discard));
        let message = format!("the body is larger than {limit} bytes (see --max-request-bytes)");
        Err(ApiError::new(StatusCode::PAYLOAD_TOO_LARGE, "body_too_large", message))
    }
}

impl<const N: usize> FromRequestParts<Shared> for Ids<N> {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, app: &Shared) -> Result<Self, ApiError> {
        let path = Path::<Vec<String>>::from_request_parts(parts, app).await.ok();
        let ids = path.map(|Path(ids)| ids).filter(|ids| ids.iter().all(|it| id::is_plausible(it)));
        ids.and_then(|ids| ids.try_into().ok()).map(Self).ok_or_else(|| ApiError::not_found("id"))
    }
}

fn parse<T: DeserializeOwned>(body: &[u8]) -> Result<T, ApiError> {
    let malformed = |message| ApiError::new(StatusCode::BAD_REQUEST, "invalid_json", message);
    let text = str::from_utf8(hookstamp::json::strip_bom(body))
        .map_err(|_| malformed("the body must be JSON in UTF-8".to_owned()))?;
    let text = if text.trim_ascii().is_empty() { "{}" } else { text };
    if !text.trim_ascii_start().starts_with('{') {
        return Err(malformed("the body must be a JSON object".to_owned()));
    }
    let mut parser = serde_json::Deserializer::from_str(text);
    let value = serde_path_to_error::deserialize(&mut parser).map_err(|error| {
        if error.inner().is_data() {
            ApiError::invalid(error.to_string())
        } else {
            malformed(format!("the body is not valid JSON: {}", error.inner()))
        }
    })?;
    parser.end().map_err(|error| malformed(format!("the body is not valid JSON: {error}")))?;
    Ok(value)
}

/// A header in which the caller names something, if it was sent.
pub(super) fn label_header(headers: &HeaderMap, name: &str) -> Result<Option<String>, ApiError> {
    let Some(value) = headers.get(name) else { return Ok(None) };
    match value.to_str() {
        Ok(text) if (1..=MAX_NAME_BYTES).contains(&text.len()) => Ok(Some(text.to_owned())),
        _ => {
            Err(ApiError::invalid(format!("{name} must be 1 to {MAX_NAME_BYTES} ASCII characters")))
        }
    }
}

/// A time that the caller gave in `field`.
pub(super) fn time(field: &str, text: &str) -> Result<i64, ApiError> {
    clock::parse(text).ok_or_else(|| {
        ApiError::invalid(format!(
            "{field} must be an RFC 3339 time such as 2027-01-15T08:00:00Z; in a URL, write + as %2B"
        ))
    })
}
