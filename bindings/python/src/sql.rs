//! The core's statements on their way to a Python driver, and its rows on their way back.

use hookstamp::sql::{self, Row, Style, Value};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyInt, PyList, PyString};

/// SQL and its values.
#[pyclass(frozen, module = "hookstamp._native")]
pub(crate) struct Statement(pub(crate) sql::Statement);

#[pymethods]
impl Statement {
    /// Returns the text and the arguments for a driver with this DB-API `paramstyle`.
    fn render<'py>(
        &self,
        py: Python<'py>,
        paramstyle: &str,
    ) -> PyResult<(Bound<'py, PyString>, Bound<'py, PyList>)> {
        let style = match paramstyle {
            "qmark" => Style::Question,
            "numeric_dollar" => Style::Dollar,
            _ => Style::Format,
        };
        let (text, values) = self.0.render(style);
        Ok((PyString::new(py, &text), list(py, values)?))
    }

    /// Returns PostgreSQL text with the values written in, if they are all integers or bytes.
    fn inline(&self) -> Option<String> {
        self.0.inline()
    }
}

fn list<'a, 'py>(
    py: Python<'py>,
    values: impl IntoIterator<Item = &'a Value>,
) -> PyResult<Bound<'py, PyList>> {
    let items = values.into_iter().map(|value| match value {
        Value::Null => Ok(py.None().into_bound(py)),
        Value::Int(number) => number.into_bound_py_any(py),
        Value::Text(text) => text.into_bound_py_any(py),
        Value::Bytes(bytes) => Ok(PyBytes::new(py, bytes).into_any()),
        Value::Array(items) => list(py, items).map(Bound::into_any),
    });
    PyList::new(py, items.collect::<PyResult<Vec<_>>>()?)
}

/// Reads what a driver's `fetchall` returned.
pub(crate) fn rows(rows: &Bound<'_, PyAny>) -> PyResult<Vec<Row>> {
    rows.try_iter()?.map(|row| row?.try_iter()?.map(|item| cell(&item?)).collect()).collect()
}

fn cell(item: &Bound<'_, PyAny>) -> PyResult<Value> {
    if item.is_none() {
        Ok(Value::Null)
    } else if item.is_instance_of::<PyInt>() {
        item.extract().map(Value::Int)
    } else if item.is_instance_of::<PyString>() {
        item.extract().map(Value::Text)
    } else {
        // psycopg2 gives a memoryview.
        let bytes = item.py().get_type::<PyBytes>().call1((item,))?;
        Ok(bytes.cast::<PyBytes>()?.as_bytes().into())
    }
}
