//! The `Webhook` class.

// Python's keyword arguments are these functions' parameters.
#![allow(clippy::too_many_arguments)]

use std::sync::OnceLock;

use hookstamp::{Message, Options, Request, Signer, Verifier, escape};
use pyo3::prelude::*;
use pyo3::types::{IntoPyDict, PyDict, PyTuple};

use crate::arguments::{self, Argument, instant, instant_or_now, optional_text, text};
use crate::body::Body;
use crate::delivery::Delivery;
use crate::diagnosis::Diagnosis;
use crate::errors::{OrRaise, invalid_argument};
use crate::secrets::Secrets;
use crate::{headers, json};

/// Verifies and signs webhooks with one scheme and one or more secrets, newest first.
///
/// It is immutable, so make it once and share it between threads.
#[pyclass(frozen, subclass, weakref, module = "hookstamp")]
pub(crate) struct Webhook {
    /// Filled by `__init__`, not `__new__`, so a subclass can call `super().__init__(secret)`.
    keyed: OnceLock<Keyed>,
}

pub(crate) struct Keyed {
    pub(crate) verifier: Verifier,
    /// Made on first use: most only verify, and public keys cannot sign.
    signer: OnceLock<Signer>,
    // What it was built from, for pickling.
    secrets: Secrets,
    tolerance: Option<f64>,
    endpoint_id: Option<String>,
}

/// What a check needs beside the body and the headers.
#[derive(Clone, Copy)]
pub(crate) struct Context<'a> {
    pub(crate) now: i64,
    pub(crate) url: Option<&'a str>,
    pub(crate) method: Option<&'a str>,
}

impl<'a> Context<'a> {
    #[inline]
    fn of(
        py: Python<'_>,
        now: Option<Argument>,
        url: Option<Argument<'a, '_>>,
        method: Option<Argument<'a, '_>>,
    ) -> PyResult<Self> {
        Ok(Self {
            now: instant_or_now(py, "now", now)?,
            url: optional_text("url", url)?,
            method: optional_text("method", method)?,
        })
    }

    #[inline]
    pub(crate) fn request<H: ?Sized>(self, body: &'a [u8], headers: &'a H) -> Request<'a, H> {
        Request { body, headers, url: self.url, method: self.method }
    }

    fn message(self, body: &'a [u8], id: Option<&'a str>) -> Message<'a> {
        Message { body, id, timestamp: self.now, url: self.url, method: self.method }
    }
}

impl Keyed {
    /// Checks a request, and hands the result, which borrows from the headers, to `finish`.
    #[inline]
    fn check<T>(
        &self,
        body: &Body,
        headers: Argument,
        context: Context,
        finish: impl FnOnce(&hookstamp::Delivery<'_>) -> T,
    ) -> PyResult<T> {
        let py = headers.py();
        let headers = headers::wanted(headers, self.verifier.scheme())?;
        let request = context.request(body.as_bytes(), headers.as_slice());
        let checked = body.run(|| self.verifier.verify_request(&request, context.now));
        checked.map(|checked| finish(&checked)).or_raise(py)
    }

    fn sign<T: Send>(
        &self,
        body: Argument,
        id: Option<&str>,
        context: Context,
        sign: impl FnOnce(&Signer, &Message<'_>) -> Result<T, hookstamp::Error> + Send,
    ) -> PyResult<T> {
        let py = body.py();
        let signer = match self.signer.get() {
            Some(signer) => signer,
            None => {
                let signer = self.verifier.signer().or_raise(py)?;
                self.signer.get_or_init(|| signer)
            }
        };
        let body = Body::borrow(body)?;
        let message = context.message(body.as_bytes(), id);
        body.run(|| sign(signer, &message)).or_raise(py)
    }
}

impl Webhook {
    #[inline]
    pub(crate) fn keyed(&self, py: Python<'_>) -> PyResult<&Keyed> {
        self.keyed.get().ok_or_else(|| {
            invalid_argument(py, "this Webhook has no secret: call super().__init__(secret)")
        })
    }
}

#[pymethods]
impl Webhook {
    #[new]
    #[pyo3(
        signature = (*_args, **_kwargs),
        text_signature = "(whsecret, *, scheme=None, tolerance=None, max_body_bytes=None, endpoint_id=None)"
    )]
    fn new(_args: &Bound<'_, PyTuple>, _kwargs: Option<&Bound<'_, PyDict>>) -> Self {
        Self { keyed: OnceLock::new() }
    }

    #[pyo3(signature = (whsecret, *, scheme=None, tolerance=None, max_body_bytes=None, endpoint_id=None))]
    fn __init__(
        &self,
        whsecret: Argument,
        scheme: Option<Argument>,
        tolerance: Option<Argument>,
        max_body_bytes: Option<Argument>,
        endpoint_id: Option<Argument>,
    ) -> PyResult<()> {
        let py = whsecret.py();
        let scheme = arguments::scheme(scheme)?;
        let options = Options {
            tolerance: tolerance
                .map(|value| arguments::duration("tolerance", value))
                .transpose()?,
            max_body_bytes: max_body_bytes
                .map(|value| arguments::count("max_body_bytes", value))
                .transpose()?,
            endpoint_id: optional_text("endpoint_id", endpoint_id)?,
        };
        let secrets = Secrets::of(whsecret)?;
        let verifier = Verifier::with_options(&scheme, secrets.iter(), &options)
            .map_err(|error| secrets.refusal(py, &error))?;
        let keyed = Keyed {
            verifier,
            signer: OnceLock::new(),
            secrets,
            tolerance: options.tolerance,
            endpoint_id: options.endpoint_id.map(str::to_owned),
        };
        self.keyed.set(keyed).map_err(|_| invalid_argument(py, "a Webhook cannot be changed"))
    }

    /// The scheme's name.
    #[getter]
    fn scheme(&self, py: Python<'_>) -> PyResult<&str> {
        Ok(self.keyed(py)?.verifier.scheme().name())
    }

    /// The size of the largest body that is accepted.
    #[getter]
    fn max_body_bytes(&self, py: Python<'_>) -> PyResult<usize> {
        Ok(self.keyed(py)?.verifier.max_body_bytes())
    }

    #[getter]
    fn _needs_url(&self, py: Python<'_>) -> PyResult<bool> {
        Ok(self.keyed(py)?.verifier.scheme().needs_url())
    }

    /// Checks a request and returns its parsed JSON: None if it is empty or `json_parse` is false.
    ///
    /// Raises WebhookVerificationError if it is not authentic or not fresh, and
    /// WebhookPayloadError if it is but does not hold JSON.
    #[pyo3(
        signature = (data, headers, *, json_parse=Truth(true), now=None, url=None, method=None),
        text_signature = "($self, data, headers, *, json_parse=True, now=None, url=None, method=None)"
    )]
    fn verify<'py>(
        &self,
        data: Argument<'_, 'py>,
        headers: Argument,
        json_parse: Truth,
        now: Option<Argument>,
        url: Option<Argument>,
        method: Option<Argument>,
    ) -> PyResult<Option<Bound<'py, PyAny>>> {
        let py = data.py();
        let keyed = self.keyed(py)?;
        let body = Body::borrow_for(data, Some(&keyed.verifier))?;
        let body = if json_parse.0 { body.freeze()? } else { body };
        keyed.check(&body, headers, Context::of(py, now, url, method)?, |_| ())?;
        if !json_parse.0 || body.as_bytes().is_empty() {
            return Ok(None);
        }
        json::parse(py, &keyed.verifier.scheme().payload(body.as_bytes())).map(Some)
    }

    /// Checks a request and returns its Delivery, parsing nothing.
    ///
    /// Raises WebhookVerificationError if it is not authentic or not fresh.
    #[pyo3(signature = (body, headers, *, now=None, url=None, method=None))]
    fn verify_delivery(
        &self,
        body: Argument,
        headers: Argument,
        now: Option<Argument>,
        url: Option<Argument>,
        method: Option<Argument>,
    ) -> PyResult<Delivery> {
        let py = body.py();
        let keyed = self.keyed(py)?;
        let body = Body::borrow_for(body, Some(&keyed.verifier))?.freeze()?;
        keyed.check(&body, headers, Context::of(py, now, url, method)?, |checked| {
            Delivery::new(checked, &body, keyed.verifier.scheme())
        })
    }

    /// Finds out why a request fails. It is slow and accepts nothing: use it while debugging.
    #[pyo3(signature = (body, headers, *, now=None, url=None, method=None))]
    fn diagnose(
        &self,
        body: Argument,
        headers: Argument,
        now: Option<Argument>,
        url: Option<Argument>,
        method: Option<Argument>,
    ) -> PyResult<Diagnosis> {
        let py = body.py();
        let verifier = &self.keyed(py)?.verifier;
        let context = Context::of(py, now, url, method)?;
        let (body, headers) = (Body::borrow(body)?, headers::all(headers)?);
        let request = context.request(body.as_bytes(), headers.as_slice());
        Ok(body.run(|| verifier.diagnose(&request, context.now)).into())
    }

    /// Returns the value of the signature header, with one entry for each secret.
    #[pyo3(signature = (msg_id, timestamp, data, *, url=None, method=None))]
    fn sign(
        &self,
        msg_id: Option<Argument>,
        timestamp: Argument,
        data: Argument,
        url: Option<Argument>,
        method: Option<Argument>,
    ) -> PyResult<String> {
        let context = Context {
            now: instant("timestamp", timestamp)?,
            url: optional_text("url", url)?,
            method: optional_text("method", method)?,
        };
        let id = optional_text("msg_id", msg_id)?;
        self.keyed(data.py())?.sign(data, id, context, Signer::sign)
    }

    /// Returns every header to send. The id is fresh and the time is now, unless given.
    #[pyo3(signature = (body, id=None, timestamp=None, *, url=None, method=None))]
    fn sign_headers<'py>(
        &self,
        body: Argument<'_, 'py>,
        id: Option<Argument>,
        timestamp: Option<Argument>,
        url: Option<Argument>,
        method: Option<Argument>,
    ) -> PyResult<Bound<'py, PyDict>> {
        let py = body.py();
        let (id, context) = (optional_text("id", id)?, signing(py, timestamp, url, method)?);
        self.keyed(py)?.sign(body, id, context, Signer::sign_headers)?.into_py_dict(py)
    }

    /// Returns the headers and the URL to send to, for the schemes that change the URL.
    #[pyo3(signature = (body, id=None, timestamp=None, *, url=None, method=None))]
    fn sign_request<'py>(
        &self,
        body: Argument<'_, 'py>,
        id: Option<Argument>,
        timestamp: Option<Argument>,
        url: Option<Argument>,
        method: Option<Argument>,
    ) -> PyResult<SignedRequest> {
        let py = body.py();
        let (id, context) = (optional_text("id", id)?, signing(py, timestamp, url, method)?);
        let signed = self.keyed(py)?.sign(body, id, context, Signer::sign_request)?;
        Ok(SignedRequest { headers: signed.headers.into_py_dict(py)?.unbind(), url: signed.url })
    }

    /// Returns the `webhook-challenge-response` header for a `webhook-challenge`.
    fn endpoint_verification_response(&self, challenge: Argument) -> PyResult<String> {
        let py = challenge.py();
        self.keyed(py)?.verifier.challenge_response(text("challenge", challenge)?).or_raise(py)
    }

    /// Checks an endpoint's answer to a challenge. Raises WebhookVerificationError if it is wrong.
    fn verify_endpoint_verification_response(
        &self,
        challenge: Argument,
        header: Option<Argument>,
    ) -> PyResult<()> {
        let py = challenge.py();
        let (challenge, header) = (text("challenge", challenge)?, optional_text("header", header)?);
        let verifier = &self.keyed(py)?.verifier;
        verifier.verify_challenge_response(challenge, header.unwrap_or_default()).or_raise(py)
    }

    fn __repr__(this: &Bound<'_, Self>) -> PyResult<String> {
        let class = this.get_type().name()?;
        Ok(match this.get().keyed.get() {
            Some(keyed) => {
                format!("<{class} scheme={}>", escape(keyed.verifier.scheme().name().as_bytes()))
            }
            None => format!("<{class}>"),
        })
    }

    /// The pickle holds the secrets, as it must for a worker process to use it.
    fn __reduce__<'py>(this: &Bound<'py, Self>) -> PyResult<Bound<'py, PyTuple>> {
        let py = this.py();
        let keyed = this.get().keyed(py)?;
        let settings = PyDict::new(py);
        settings.set_item("whsecret", keyed.secrets.to_list(py)?)?;
        settings.set_item("scheme", arguments::scheme_source(keyed.verifier.scheme()))?;
        settings.set_item("tolerance", keyed.tolerance)?;
        settings.set_item("max_body_bytes", keyed.verifier.max_body_bytes())?;
        settings.set_item("endpoint_id", &keyed.endpoint_id)?;
        let allocate = py.import("copyreg")?.getattr("__newobj__")?;
        (allocate, (this.get_type(),), (settings, this.getattr_opt("__dict__")?)).into_pyobject(py)
    }

    fn __setstate__<'py>(
        this: &Bound<'py, Self>,
        state: (Bound<'py, PyDict>, Option<Bound<'py, PyDict>>),
    ) -> PyResult<()> {
        let (settings, subclass_attributes) = state;
        this.py().get_type::<Self>().call_method("__init__", (this,), Some(&settings))?;
        if let Some(attributes) = subclass_attributes {
            this.getattr("__dict__")?.call_method1("update", (attributes,))?;
        }
        Ok(())
    }
}

fn signing<'a>(
    py: Python<'_>,
    timestamp: Option<Argument>,
    url: Option<Argument<'a, '_>>,
    method: Option<Argument<'a, '_>>,
) -> PyResult<Context<'a>> {
    Ok(Context {
        now: instant_or_now(py, "timestamp", timestamp)?,
        url: optional_text("url", url)?,
        method: optional_text("method", method)?,
    })
}

/// Any object as a condition, as `if` would take it.
struct Truth(bool);

impl FromPyObject<'_, '_> for Truth {
    type Error = PyErr;

    #[inline]
    fn extract(value: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        value.is_truthy().map(Self)
    }
}

/// The headers to send, and the URL to send them to.
#[pyclass(frozen, get_all, module = "hookstamp")]
#[derive(Debug)]
pub(crate) struct SignedRequest {
    headers: Py<PyDict>,
    url: Option<String>,
}
