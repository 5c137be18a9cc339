//! SQL for the user's own driver to run: a statement with its values, and the rows that come back.

use std::borrow::Cow;

use crate::{Error, Result};

/// The SQLite `application_id` of a duplicate store's file.
pub const STORE_FILE_ID: i32 = i32::from_be_bytes(*b"HkSt");
/// That of an inbox's file.
pub const INBOX_FILE_ID: i32 = i32::from_be_bytes(*b"HkIn");

/// The databases that statements are written for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    /// PostgreSQL.
    Postgres,
    /// SQLite.
    Sqlite,
}

impl Dialect {
    /// The dialect named `postgresql` or `sqlite`.
    pub fn parse(name: &str) -> Result<Self> {
        match name {
            "postgresql" => Ok(Self::Postgres),
            "sqlite" => Ok(Self::Sqlite),
            _ => Err(Error::argument("the dialect must be \"postgresql\" or \"sqlite\"")),
        }
    }
}

/// How a driver marks the place of a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    /// `$1`, which may be repeated: PostgreSQL's own.
    Dollar,
    /// `%s`, with a percent sign doubled: Python's `format` style.
    Format,
    /// `?`: SQLite's own.
    Question,
}

/// A statement's argument, or a cell of a row. Drivers give a boolean as 0 or 1.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Value {
    /// NULL.
    Null,
    /// An integer.
    Int(i64),
    /// Text.
    Text(String),
    /// `bytea` or `BLOB`.
    Bytes(Vec<u8>),
    /// A PostgreSQL array of one kind of value, and NULLs. Only an argument can be one.
    Array(Vec<Value>),
}

/// A row's cells, in the order of the statement's columns.
pub type Row = Vec<Value>;

impl Value {
    /// The integer. Node's `pg` gives a `bigint` as text, so digits count as one.
    pub fn as_int(&self) -> Option<i64> {
        match self {
            Self::Int(number) => Some(*number),
            Self::Text(digits) => digits.parse().ok(),
            _ => None,
        }
    }

    /// The text.
    pub fn as_text(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }

    /// The bytes.
    pub fn as_bytes(&self) -> Option<&[u8]> {
        if let Self::Bytes(bytes) = self { Some(bytes) } else { None }
    }
}

macro_rules! value_from {
    ($($source:ty => $variant:ident),*) => {$(
        impl From<$source> for Value {
            fn from(value: $source) -> Self {
                Self::$variant(value.into())
            }
        }
    )*};
}

value_from!(i64 => Int, u32 => Int, &str => Text, String => Text, &[u8] => Bytes, Vec<u8> => Bytes);

impl<T: Into<Value>> From<Option<T>> for Value {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Null, Into::into)
    }
}

impl<T: Into<Value>> FromIterator<T> for Value {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        Self::Array(items.into_iter().map(Into::into).collect())
    }
}

/// One statement. Its text marks values as `$1`, `$2` and so on, in either dialect.
///
/// Drivers infer types differently, so in PostgreSQL cast every mark: `$1::bytea[]`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Statement {
    text: Cow<'static, str>,
    values: Vec<Value>,
}

impl Statement {
    /// A statement in which each `$` that a digit follows marks one of `values`.
    pub fn new(text: impl Into<Cow<'static, str>>, values: Vec<Value>) -> Self {
        Self { text: text.into(), values }
    }

    /// The text and the arguments for a driver of this style.
    pub fn render(&self, style: Style) -> (Cow<'_, str>, Vec<&Value>) {
        let (source, mark) = match style {
            Style::Dollar => return (Cow::Borrowed(&self.text), self.values.iter().collect()),
            Style::Format => (Cow::Owned(self.text.replace('%', "%%")), "%s"),
            Style::Question => (Cow::Borrowed(&*self.text), "?"),
        };
        let mut arguments = Vec::new();
        let text = self.replace_marks(&source, |value| {
            arguments.push(value);
            mark.into()
        });
        (text.into(), arguments)
    }

    /// PostgreSQL text with the values written in, which can share a round trip with BEGIN or
    /// COMMIT. None unless all are integers or bytes: text never becomes part of a statement.
    pub fn inline(&self) -> Option<String> {
        let mut is_whole = true;
        let text = self.replace_marks(&self.text, |value| match value {
            Value::Int(number) => format!("({number})").into(),
            Value::Bytes(bytes) => format!(r"E'\\x{}'", hex::encode(bytes)).into(),
            _ => {
                is_whole = false;
                "".into()
            }
        });
        is_whole.then_some(text)
    }

    fn replace_marks<'a>(
        &'a self,
        source: &str,
        mut replacement: impl FnMut(&'a Value) -> Cow<'static, str>,
    ) -> String {
        let mut pieces = source.split('$');
        let mut text = String::with_capacity(source.len());
        text.extend(pieces.next());
        for piece in pieces {
            let (digits, rest) =
                piece.split_at(piece.bytes().take_while(u8::is_ascii_digit).count());
            match digits.parse::<usize>() {
                Ok(position) => text.push_str(&replacement(&self.values[position - 1])),
                Err(_) => text.push('$'),
            }
            text.push_str(rest);
        }
        text
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_style_gets_its_marks_and_its_arguments_in_their_order() {
        let (one, two) = (Value::Int(7), Value::from("$1"));
        let statement = Statement::new("$2 % $1::int $$ $2", vec![one.clone(), two.clone()]);
        let repeated = vec![&two, &one, &two];
        assert_eq!(
            statement.render(Style::Dollar),
            ("$2 % $1::int $$ $2".into(), vec![&one, &two])
        );
        assert_eq!(
            statement.render(Style::Format),
            ("%s %% %s::int $$ %s".into(), repeated.clone())
        );
        assert_eq!(statement.render(Style::Question), ("? % ?::int $$ ?".into(), repeated));
    }

    #[test]
    fn only_integers_and_bytes_are_written_in() {
        let with =
            |value: Value| Statement::new("f($1, -$2)", vec![value, Value::Int(-1)]).inline();
        assert_eq!(with(b"'\0"[..].into()).as_deref(), Some(r"f(E'\\x2700', -(-1))"));
        assert_eq!(with("text".into()), None);
    }
}
