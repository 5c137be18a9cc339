//! Opens an inbox that exists. A mistyped path or URL creates nothing.

use hookstamp::inbox::{Query, postgres, read};
use hookstamp::sql::{Row, Statement};
use hookstamp_store::{PostgresInbox, SqliteInbox};

use crate::output::{Failure, Result};

#[derive(clap::Args)]
pub(super) struct Place {
    /// The inbox's SQLite file, or a postgres:// URL. Keep a password in the variable or in
    /// $PGPASSWORD, since other users of the machine can see arguments
    #[arg(long, global = true, env = "HOOKSTAMP_INBOX", hide_env_values = true)]
    #[arg(value_name = "PATH|URL")]
    db: Option<String>,

    /// The inbox's name, where the store holds several
    #[arg(long, global = true)]
    name: Option<String>,
}

// By hand, to leave out the URL's password.
impl std::fmt::Debug for Place {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("Place").field("name", &self.name).finish_non_exhaustive()
    }
}

pub(super) enum Store {
    File(SqliteInbox),
    Postgres(Box<PostgresInbox>),
}

impl Place {
    /// The store, and the name of the inbox in it.
    pub(super) fn open(&self) -> Result<(Store, String)> {
        let missing = || Failure::argument("give --db the inbox's SQLite file or PostgreSQL URL");
        let mut store = Store::open(self.db.as_deref().ok_or_else(missing)?)?;
        let names = read::names(store.run(&Query::names())?)?;
        let name = match (&self.name, &names[..]) {
            (Some(name), _) if names.is_empty() || names.contains(name) => name.clone(),
            (None, [only]) => only.clone(),
            (None, []) => "default".to_owned(),
            _ => {
                let names = names.join(", ");
                return Err(Failure::argument(format!(
                    "give --name one of the inboxes that have entries there: {names}"
                )));
            }
        };
        Ok((store, name))
    }
}

impl Store {
    fn open(db: &str) -> Result<Self> {
        match db.split_once("://") {
            None => SqliteInbox::open_existing(db).map(Self::File).map_err(Failure::argument),
            Some((scheme, _)) if scheme.starts_with("postgres") => {
                let mut database = PostgresInbox::connect(db).map_err(Failure::network)?;
                database.check().map_err(Failure::argument)?;
                Ok(Self::Postgres(Box::new(database)))
            }
            Some(_) => Err(Failure::argument("--db takes a file's path or a postgres:// URL")),
        }
    }

    pub(super) fn run(&mut self, query: &Query) -> Result<Vec<Row>> {
        match self {
            Self::File(file) => file.run(query).map_err(Failure::argument),
            Self::Postgres(database) => {
                let rows = database.run(&query.postgres()).map_err(Failure::argument)?;
                if query.is_promised() {
                    // Workers poll as well, so a notice that is lost only delays them.
                    let _ = database.run(&Statement::new(postgres::NOTIFY, Vec::new()));
                }
                Ok(rows)
            }
        }
    }
}
