//! The `--db` argument.

use std::fmt;
use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use clap::Args;

#[derive(Args)]
pub(crate) struct DatabaseArgs {
    /// A SQLite file, as a path or sqlite://PATH, or a postgres:// URL
    #[arg(
        long,
        global = true,
        value_name = "URL",
        env = "HOOKSTAMP_DB",
        hide_env_values = true,
        default_value = "sqlite://hookstamp.db"
    )]
    db: String,
}

#[derive(PartialEq, Eq)]
pub(crate) enum Location {
    Sqlite(PathBuf),
    Postgres(String),
}

impl DatabaseArgs {
    pub(crate) fn location(&self) -> Result<Location> {
        let text = self.db.trim();
        if text.starts_with("postgres://") || text.starts_with("postgresql://") {
            return Ok(Location::Postgres(text.to_owned()));
        }
        let path = match text.strip_prefix("sqlite://").or_else(|| text.strip_prefix("sqlite:")) {
            // Creating the file is what we do anyway, and sqlx users write this by habit.
            Some(url) => match url.trim_end_matches("?mode=rwc") {
                path if path.contains('?') => bail!("a SQLite URL in --db takes no options"),
                path => percent_encoding::percent_decode_str(path).decode_utf8()?,
            },
            None if text.contains("://") => bail!("--db takes a SQLite file or a postgres:// URL"),
            None => text.into(),
        };
        if path.is_empty() || path == ":memory:" {
            bail!("--db needs a file: events are accepted only once they are on disk");
        }
        Ok(Location::Sqlite(std::path::absolute(&*path).context("cannot find the --db file")?))
    }
}

/// Never shows a PostgreSQL URL, which may hold a password.
impl fmt::Display for Location {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Sqlite(path) => path.display().fmt(formatter),
            Self::Postgres(_) => formatter.write_str("the PostgreSQL database"),
        }
    }
}

impl fmt::Debug for DatabaseArgs {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("DatabaseArgs").finish_non_exhaustive()
    }
}
