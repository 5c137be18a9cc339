use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rusqlite::ErrorCode;

/// The store could not be opened, or could not take a step.
#[derive(Clone, Debug)]
pub struct StoreError {
    path: PathBuf,
    fault: Arc<Fault>,
}

#[derive(Debug)]
pub(crate) enum Fault {
    NotAFile,
    Url,
    ForeignDatabase,
    Missing,
    OtherVersion { found: u32, known: u32 },
    Io(std::io::Error),
    Sqlite(rusqlite::Error),
}

impl StoreError {
    pub(crate) fn new(path: &Path, fault: Fault) -> Self {
        Self { path: path.to_owned(), fault: Arc::new(fault) }
    }
}

impl Fault {
    pub(crate) fn is_busy(&self) -> bool {
        self.sqlite_code() == Some(ErrorCode::DatabaseBusy)
    }

    fn sqlite_code(&self) -> Option<ErrorCode> {
        match self {
            Self::Sqlite(error) => error.sqlite_error_code(),
            _ => None,
        }
    }
}

impl From<rusqlite::Error> for Fault {
    fn from(error: rusqlite::Error) -> Self {
        Self::Sqlite(error)
    }
}

impl fmt::Display for StoreError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let cause = match &*self.fault {
            // A URL may hold a password, so it is not repeated.
            Fault::Url => {
                return formatter.write_str(
                    "the store is a URL: give the path of a SQLite file, or a Redis client",
                );
            }
            Fault::NotAFile => "workers can share only a file, so give a file's path".to_owned(),
            Fault::ForeignDatabase => {
                "it is another program's database; give the store a file of its own".to_owned()
            }
            Fault::Missing => "there is no inbox there".to_owned(),
            Fault::OtherVersion { found, known } => format!(
                "it has format {found}, and this release reads format {known}; \
                 use the release that wrote it, or a new file"
            ),
            Fault::Io(error) => error.to_string(),
            Fault::Sqlite(_) if self.fault.sqlite_code() == Some(ErrorCode::CannotOpen) => {
                "it cannot be opened; its folder must exist and be writable".to_owned()
            }
            Fault::Sqlite(error) => error.to_string(),
        };
        write!(formatter, "cannot use the store {:?}: {cause}", self.path)
    }
}

impl std::error::Error for StoreError {}
