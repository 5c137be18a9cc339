//! What a database's error means for the transaction.

use crate::sql::Dialect;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Failure {
    /// One of our tables or functions does not exist.
    Missing,
    /// Another transaction holds a lock.
    Locked,
    /// A concurrent transaction won, and a new one will see what it wrote.
    Clash,
    /// The connection broke, perhaps long ago in its pool.
    Disconnected,
    /// An earlier statement failed, and left the transaction unusable.
    Aborted,
    /// The claim went with a transaction that the handler ended.
    Ended,
    /// The database works, and refuses what the transaction wrote.
    Refused,
    Other,
}

impl Failure {
    /// `code` is an SQLSTATE. SQLite's drivers differ in their codes, but all give its own words.
    pub(super) fn of(dialect: Dialect, code: Option<&str>, message: &str) -> Self {
        match (dialect, code) {
            (_, Some("25P02")) => Self::Aborted,
            (Dialect::Sqlite, _) if message.contains("no such table") => Self::Missing,
            (Dialect::Sqlite, _) if message.contains("is locked") => Self::Locked,
            (Dialect::Sqlite, _) if message.contains("constraint failed") => Self::Refused,
            (Dialect::Sqlite, _) => Self::Other,
            (Dialect::Postgres, None) => Self::Disconnected,
            (Dialect::Postgres, Some(code)) => match code.as_bytes() {
                b"42P01" | b"42883" => Self::Missing,
                b"55P03" => Self::Locked,
                b"40001" | b"40P01" | b"23505" => Self::Clash,
                b"HS001" => Self::Ended,
                [b'0', b'8', ..] | [b'5', b'7', b'P', ..] => Self::Disconnected,
                [b'2', b'2' | b'3', ..] | [b'P', b'0', ..] => Self::Refused,
                _ => Self::Other,
            },
        }
    }
}
