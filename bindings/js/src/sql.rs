//! The core's statements on their way to a JavaScript driver, and its rows on their way back.

use hookstamp::sql::{self, Dialect, Style};
use hookstamp_js_export::export;
pub use platform::*;

/// SQL and its values, with the marks of its dialect.
#[export]
#[derive(Debug)]
pub struct Statement {
    statement: sql::Statement,
    style: Style,
}

impl Statement {
    pub fn of(statement: sql::Statement, dialect: Dialect) -> Self {
        let style = if dialect == Dialect::Sqlite { Style::Question } else { Style::Dollar };
        Self { statement, style }
    }
}

#[export]
impl Statement {
    pub fn text(&self) -> String {
        self.statement.render(self.style).0.into_owned()
    }

    pub fn values(&self) -> Vec<Argument> {
        self.statement.render(self.style).1.into_iter().map(argument).collect()
    }

    /// PostgreSQL text with the values written in, if they are all integers or bytes.
    pub fn inline(&self) -> Option<String> {
        self.statement.inline()
    }
}

#[cfg(not(target_family = "wasm"))]
mod platform {
    use hookstamp::sql::{Row, Value};
    use napi::Either;
    use napi::bindgen_prelude::{Either4, Null, Uint8Array};

    use crate::values::to_js;

    #[napi_derive::napi]
    pub type Cell = Either4<i64, String, Null, Uint8Array>;

    #[napi_derive::napi]
    pub type Argument = Either<Cell, Vec<Cell>>;

    #[napi_derive::napi]
    pub type Rows = Vec<Vec<Cell>>;

    pub(super) fn argument(value: &Value) -> Argument {
        match value {
            Value::Array(items) => Either::B(items.iter().map(cell).collect()),
            _ => Either::A(cell(value)),
        }
    }

    fn cell(value: &Value) -> Cell {
        match value {
            Value::Int(number) => Either4::A(*number),
            Value::Text(text) => Either4::B(text.clone()),
            Value::Null | Value::Array(_) => Either4::C(Null),
            Value::Bytes(bytes) => Either4::D(to_js(bytes)),
        }
    }

    pub fn read_rows(rows: Rows) -> Vec<Row> {
        let value = |cell: Cell| match cell {
            Either4::A(number) => Value::Int(number),
            Either4::B(text) => Value::Text(text),
            Either4::C(Null) => Value::Null,
            Either4::D(bytes) => Value::Bytes(bytes.to_vec()),
        };
        rows.into_iter().map(|row| row.into_iter().map(value).collect()).collect()
    }
}

#[cfg(target_family = "wasm")]
mod platform {
    use hookstamp::sql::{Row, Value};
    use js_sys::{Array, Uint8Array};
    use wasm_bindgen::prelude::*;

    use crate::values::to_js;

    #[wasm_bindgen(typescript_custom_section)]
    const CELL: &str = "export type Cell = number | string | null | Uint8Array;";

    #[wasm_bindgen]
    extern "C" {
        #[wasm_bindgen(typescript_type = "(Cell | Cell[])")]
        pub type Argument;

        #[wasm_bindgen(typescript_type = "Cell[][]")]
        pub type Rows;
    }

    pub(super) fn argument(value: &Value) -> Argument {
        let converted: JsValue = match value {
            Value::Null => JsValue::NULL,
            Value::Int(number) => (*number as f64).into(),
            Value::Text(text) => text.into(),
            Value::Bytes(bytes) => to_js(bytes).into(),
            Value::Array(items) => items.iter().map(argument).collect::<Array>().into(),
        };
        converted.unchecked_into()
    }

    pub fn read_rows(rows: Rows) -> Vec<Row> {
        let cells = |row: JsValue| row.unchecked_ref::<Array>().iter().map(value).collect();
        rows.unchecked_ref::<Array>().iter().map(cells).collect()
    }

    fn value(cell: JsValue) -> Value {
        if cell.is_null() {
            Value::Null
        } else if let Some(number) = cell.as_f64() {
            Value::Int(number as i64)
        } else if let Some(text) = cell.as_string() {
            Value::Text(text)
        } else {
            Value::Bytes(cell.unchecked_ref::<Uint8Array>().to_vec())
        }
    }
}
