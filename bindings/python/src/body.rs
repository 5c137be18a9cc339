//! A request body, borrowed from whatever kind of bytes or text Python holds it in.

use hookstamp::{Error, ErrorCode, Verifier};
use pyo3::buffer::PyUntypedBuffer;
use pyo3::intern;
use pyo3::marker::Ungil;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyMemoryView, PyString};

use crate::errors::{OrRaise, exception, type_name};

/// Below this, hashing is over sooner than a busy interpreter would hand the GIL back.
const DETACH_FROM_BYTES: usize = 32 * 1024;

pub(crate) enum Body<'a, 'py> {
    /// A `bytes` or a `str`, with its contents.
    Immutable(&'a Bound<'py, PyAny>, &'a [u8]),
    /// Bytes behind a buffer: those that it shows whole, or a copy.
    Owned(Bound<'py, PyBytes>),
    /// A contiguous buffer that stays as it is only while we hold the GIL and run no Python code.
    Buffer(Bound<'py, PyAny>, PyUntypedBuffer),
}

impl<'a, 'py> Body<'a, 'py> {
    #[inline]
    pub(crate) fn borrow(value: &'a Bound<'py, PyAny>) -> PyResult<Self> {
        Self::borrow_for(value, None)
    }

    /// A buffer or text over the verifier's limit is refused here, before anything can copy it.
    #[inline]
    pub(crate) fn borrow_for(
        value: &'a Bound<'py, PyAny>,
        verifier: Option<&Verifier>,
    ) -> PyResult<Self> {
        match value.cast::<PyBytes>() {
            Ok(bytes) => Ok(Self::Immutable(value, bytes.as_bytes())),
            Err(_) => Self::borrow_other(value, verifier),
        }
    }

    fn borrow_other(value: &'a Bound<'py, PyAny>, verifier: Option<&Verifier>) -> PyResult<Self> {
        let py = value.py();
        let check_size = |size| verifier.map_or(Ok(()), |it| it.check_body_size(size)).or_raise(py);
        if let Ok(text) = value.cast::<PyString>() {
            check_size(text.len()?)?;
            let text = text.to_str().map_err(|_| {
                let message = "the body holds a lone surrogate, so it has no UTF-8 form: \
                               pass the bytes as they were received";
                exception(py, &Error::new(ErrorCode::BodyNotRaw, message))
            })?;
            return Ok(Self::Immutable(value, text.as_bytes()));
        }
        // The bytes of wider items depend on the platform, so they are nobody's signed body.
        let buffer = PyUntypedBuffer::get(value)
            .ok()
            .filter(|buffer| buffer.item_size() == 1)
            .ok_or_else(|| exception(py, &Error::body_not_raw(&type_name(value))))?;
        check_size(buffer.len_bytes())?;
        if !buffer.is_c_contiguous() {
            return Ok(Self::Owned(copy_of(value)?));
        }
        if value.is_instance_of::<PyMemoryView>()
            && let Ok(viewed) = value.getattr(intern!(py, "obj"))?.cast_into::<PyBytes>()
            && viewed.as_bytes().len() == buffer.len_bytes()
        {
            return Ok(Self::Owned(viewed));
        }
        // With no GIL, nothing keeps another thread from writing while we read.
        if cfg!(Py_GIL_DISABLED) {
            return Ok(Self::Owned(copy_of(value)?));
        }
        Ok(Self::Buffer(value.clone(), buffer))
    }

    #[inline]
    pub(crate) fn as_bytes(&self) -> &[u8] {
        match self {
            Self::Immutable(_, bytes) => bytes,
            Self::Owned(bytes) => bytes.as_bytes(),
            Self::Buffer(_, buffer) if buffer.len_bytes() == 0 => &[],
            // This saves a copy of the body: its size in memory, and about 4% of the time at 1 MB.
            // SAFETY: the buffer is contiguous and not empty, and its exporter can neither move nor
            // free it while we hold it. `run` keeps the GIL, so no Python code writes to it.
            Self::Buffer(_, buffer) => unsafe {
                std::slice::from_raw_parts(buffer.buf_ptr().cast(), buffer.len_bytes())
            },
        }
    }

    /// Copies a buffer that its owner could still change. Whatever is read after the check must be
    /// frozen before it, or the reader could see bytes that nobody signed.
    #[inline]
    pub(crate) fn freeze(self) -> PyResult<Self> {
        match &self {
            Self::Buffer(value, _) => Ok(Self::Owned(copy_of(value)?)),
            _ => Ok(self),
        }
    }

    /// The Python object that holds the bytes.
    #[inline]
    pub(crate) fn object(&self) -> &Bound<'py, PyAny> {
        match self {
            Self::Immutable(value, _) => value,
            Self::Owned(bytes) => bytes.as_any(),
            Self::Buffer(value, _) => value,
        }
    }

    /// Runs `work`, letting other threads run meanwhile if the body is large and cannot change.
    #[inline]
    pub(crate) fn run<T: Ungil + Send>(&self, work: impl FnOnce() -> T + Ungil + Send) -> T {
        if self.as_bytes().len() >= DETACH_FROM_BYTES && !matches!(self, Self::Buffer(..)) {
            self.object().py().detach(work)
        } else {
            work()
        }
    }
}

fn copy_of<'py>(buffer: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyBytes>> {
    Ok(PyMemoryView::from(buffer)?.call_method0(intern!(buffer.py(), "tobytes"))?.cast_into()?)
}
