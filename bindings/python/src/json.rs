//! Builds Python objects from a verified body.

use jiter::{PythonParse, StringCacheMode};
use pyo3::prelude::*;
use pyo3::types::PyBytes;

/// Gives what `json.loads` gives for valid JSON, and raises `invalid_payload` otherwise.
pub(crate) fn parse<'py>(py: Python<'py>, body: &[u8]) -> PyResult<Bound<'py, PyAny>> {
    let json = hookstamp::json::strip_bom(body);
    // Values are not cached: they are somebody's data, which should not outlive the request.
    let parser = PythonParse { cache_mode: StringCacheMode::Keys, ..PythonParse::default() };
    // jiter declines some valid JSON too (lone surrogate escapes, deep nesting), so Python's own
    // parser has the last word.
    parser
        .python_parse(py, json)
        .or_else(|_| py.import("hookstamp._json")?.call_method1("parse", (PyBytes::new(py, json),)))
}
