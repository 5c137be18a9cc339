//! One event's transaction, from taking a connection to giving it back.

use std::sync::Arc;

use super::failure::Failure;
use super::statements::{self, Claim, OUR_OWN_FILE, PRUNE_LIMIT};
use super::{FORMAT_VERSION, Upkeep};
use crate::generate::random;
use crate::receipt::STORE_TIMEOUT_SECONDS;
use crate::sql::{Dialect, Row, Statement, Value};
use crate::{Error, Result};

/// After a restart, every connection of a pool is dead, and each takes one try to find out.
const MAX_RECONNECTIONS: u32 = 100;
const PAUSE_MS: u32 = 5;

const ENDED: &str = "its handler rolled the transaction back, or SQLite did after an error: \
    raise to fail the event, or use a savepoint to undo a part";
const ABORTED: &str = "its handler went on after a database error: \
    put a statement that may fail in a savepoint";
const SHARED_FILE: &str = "it is the file of an inbox or a duplicate store, which could \
    not save while a handler writes: give the application a file of its own";

/// What the driver is to do. Whatever stops it early, it rolls back and gives the connection back.
#[derive(Debug, PartialEq, Eq)]
pub enum Action {
    /// Wait for `after_ms`, then take a connection. Report `Connected`.
    Connect {
        /// The pause before it.
        after_ms: u32,
        /// How long to wait for a connection, and then for SQLite's write lock.
        within_ms: u32,
    },
    /// Begin a transaction that will write, and run its first statement. Report `Rows`.
    Begin(Statement),
    /// Run a statement. Report `Rows`.
    Run(Statement),
    /// Run the handler. Report `Handled`.
    Handle,
    /// Run the statement, if any. Unless it fails, commit and let go. Report `Rows`, with none.
    Commit(Option<Statement>),
    /// Roll back and let go, ignoring errors. Report `Rows`, with none.
    Rollback,
    /// It is over. The text, for the log, says what went wrong, unless that was the handler's own
    /// doing. After a commit it is a warning.
    End(Ending, Option<String>),
}

/// How an action went.
#[derive(Clone, Copy, Debug)]
pub enum Report<'a> {
    /// There is a connection to this kind of database.
    Connected(Dialect),
    /// The database did as it was asked.
    Rows(&'a [Row]),
    /// The handler has ended, and succeeded or not.
    Handled(bool),
    /// The driver raised an error.
    Failed {
        /// Its SQLSTATE, if it came from PostgreSQL.
        code: Option<&'a str>,
        /// Its message.
        message: &'a str,
    },
}

/// How a transaction ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    /// The handler's writes and the key are committed.
    Committed,
    /// The key was there, so the handler did not run.
    Done,
    /// Another transaction held the key for longer than the timeout.
    Busy,
    /// The handler ran, and nothing of it is kept.
    RolledBack,
    /// The database failed. If it did so during the commit, the retry finds out how that went.
    Down,
}

impl Ending {
    /// The ending with this name.
    pub fn parse(name: &str) -> Result<Self> {
        [Self::Committed, Self::Done, Self::Busy, Self::RolledBack, Self::Down]
            .into_iter()
            .find(|ending| ending.as_str() == name)
            .ok_or_else(|| Error::argument("no transaction ends that way"))
    }

    /// `committed`, `done`, `busy`, `rolled_back` or `down`.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Committed => "committed",
            Self::Done => "done",
            Self::Busy => "busy",
            Self::RolledBack => "rolled_back",
            Self::Down => "down",
        }
    }
}

/// The action in flight.
#[derive(Clone, Copy, Debug)]
enum Stage {
    Connect { to_create: bool },
    Create(usize),
    CommitCreated,
    Version,
    Claim,
    Prune,
    Handle,
    Finish,
    Commit,
    RollbackToRetry { to_create: bool, after_ms: u32 },
    RollbackToEnd(Ending),
}

/// One attempt to handle an event exactly once. Times are milliseconds on a steady clock.
#[derive(Debug)]
pub struct Transaction {
    upkeep: Arc<Upkeep>,
    claim: Claim,
    deadline_ms: u64,
    dialect: Dialect,
    stage: Stage,
    checks_format: bool,
    prunes: bool,
    /// None until this transaction has tried to make the tables.
    creation: Option<Result<(), String>>,
    reconnections: u32,
    note: Option<String>,
}

impl Transaction {
    /// Takes a ticket's digest and retention, and gives the first action.
    ///
    /// An event with no key gets one that nothing repeats and that expires at once, so that it has
    /// the same protection from a handler that loses its transaction.
    pub fn start(
        upkeep: &Arc<Upkeep>,
        ticket: Option<(&[u8], u64)>,
        now_ms: u64,
    ) -> Result<(Self, Action)> {
        let attempt: [u8; 8] = *random()?;
        let (key, retention_ms) = ticket.unwrap_or((&attempt, 0));
        let retention_ms = retention_ms.try_into().unwrap_or(i64::MAX);
        let prunes = upkeep.take_turn(now_ms);
        let transaction = Self {
            upkeep: Arc::clone(upkeep),
            claim: Claim { key: key.to_vec(), attempt, retention_ms },
            deadline_ms: now_ms + STORE_TIMEOUT_SECONDS * 1000,
            dialect: Dialect::Postgres,
            stage: Stage::Connect { to_create: false },
            checks_format: prunes || !upkeep.is_format_known(),
            prunes,
            creation: None,
            reconnections: 0,
            note: None,
        };
        let within_ms = transaction.time_left(now_ms);
        Ok((transaction, Action::Connect { after_ms: 0, within_ms }))
    }

    /// The next action, given how the last one went.
    pub fn advance(&mut self, report: Report<'_>, now_ms: u64) -> Action {
        let (stage, action) = match (self.stage, report) {
            (Stage::RollbackToEnd(ending), _) => self.end(ending),
            (Stage::RollbackToRetry { to_create, after_ms }, _) => {
                self.connect(to_create, after_ms, now_ms)
            }
            (_, Report::Failed { code, message }) => self.failed(code, message, now_ms),
            (Stage::Connect { to_create }, Report::Connected(dialect)) => {
                self.dialect = dialect;
                self.begin(to_create, now_ms)
            }
            (Stage::Handle, Report::Handled(true)) => self.finish(),
            (_, Report::Rows(rows)) => self.replied(rows, now_ms),
            _ => self.give_up(Ending::RolledBack, None),
        };
        self.stage = stage;
        action
    }

    fn connect(&self, to_create: bool, after_ms: u32, now_ms: u64) -> (Stage, Action) {
        let within_ms = self.time_left(now_ms);
        (Stage::Connect { to_create }, Action::Connect { after_ms, within_ms })
    }

    fn begin(&self, to_create: bool, now_ms: u64) -> (Stage, Action) {
        if to_create && let Some(first) = statements::create(self.dialect, 0) {
            (Stage::Create(0), Action::Begin(first))
        } else if self.checks_format {
            (Stage::Version, Action::Begin(statements::version(self.dialect)))
        } else {
            (Stage::Claim, Action::Begin(self.claim.take(self.dialect, self.time_left(now_ms))))
        }
    }

    fn finish(&self) -> (Stage, Action) {
        let finish = self.claim.finish(self.dialect);
        match self.dialect {
            Dialect::Postgres => (Stage::Commit, Action::Commit(Some(finish))),
            Dialect::Sqlite => (Stage::Finish, Action::Run(finish)),
        }
    }

    fn replied(&mut self, rows: &[Row], now_ms: u64) -> (Stage, Action) {
        let number = rows.first().and_then(|row| row.first()).and_then(Value::as_int);
        match (self.stage, number) {
            (Stage::Create(position), _) => match statements::create(self.dialect, position + 1) {
                Some(next) => (Stage::Create(position + 1), Action::Run(next)),
                None => (Stage::CommitCreated, Action::Commit(None)),
            },
            (Stage::CommitCreated, _) => self.connect(false, 0, now_ms),
            (Stage::Version, Some(version)) if version > FORMAT_VERSION => {
                self.upkeep.set_format_known(false);
                let note = format!(
                    "hookstamp_handled is in format {version}, and this Hookstamp knows only \
                     format {FORMAT_VERSION}: upgrade it"
                );
                self.give_up(Ending::Down, Some(note))
            }
            (Stage::Version, Some(OUR_OWN_FILE)) => {
                self.give_up(Ending::Down, Some(SHARED_FILE.into()))
            }
            (Stage::Version, _) if !rows.is_empty() => {
                self.upkeep.set_format_known(true);
                (Stage::Claim, Action::Run(self.claim.take(self.dialect, self.time_left(now_ms))))
            }
            (Stage::Claim, Some(1)) if self.prunes => {
                (Stage::Prune, Action::Run(self.claim.prune(self.dialect)))
            }
            (Stage::Claim, Some(1)) => (Stage::Handle, Action::Handle),
            (Stage::Claim, _) if self.is_done(rows, number) => {
                if self.prunes {
                    self.upkeep.hurry();
                }
                self.give_up(Ending::Done, None)
            }
            (Stage::Prune, _) => {
                if rows.len() >= PRUNE_LIMIT as usize {
                    self.upkeep.hurry();
                }
                (Stage::Handle, Action::Handle)
            }
            (Stage::Finish, Some(1)) => (Stage::Commit, Action::Commit(None)),
            (Stage::Finish, _) => self.give_up(Ending::RolledBack, Some(ENDED.into())),
            (Stage::Commit, _) => self.end(Ending::Committed),
            _ => self.give_up(Ending::Down, Some("the driver did not return the rows".into())),
        }
    }

    /// A driver that loses the reply must not make a new event look like a repeat.
    fn is_done(&self, rows: &[Row], number: Option<i64>) -> bool {
        match self.dialect {
            Dialect::Postgres => number == Some(0),
            Dialect::Sqlite => rows.is_empty(),
        }
    }

    fn failed(&mut self, code: Option<&str>, message: &str, now_ms: u64) -> (Stage, Action) {
        let retry = |to_create, after_ms| {
            (Stage::RollbackToRetry { to_create, after_ms }, Action::Rollback)
        };
        let has_time = now_ms < self.deadline_ms;
        let (ending, note) = match (self.stage, Failure::of(self.dialect, code, message)) {
            (Stage::Connect { .. }, _) => (Ending::Down, message.into()),
            (Stage::Handle | Stage::Finish | Stage::Commit, failure) => match failure {
                Failure::Ended => (Ending::RolledBack, ENDED.into()),
                Failure::Aborted => (Ending::RolledBack, ABORTED.into()),
                Failure::Clash | Failure::Refused => (Ending::RolledBack, message.into()),
                _ => (Ending::Down, message.into()),
            },
            (_, Failure::Disconnected) if has_time && self.reconnections < MAX_RECONNECTIONS => {
                self.reconnections += 1;
                return retry(self.is_creating(), 0);
            }
            (Stage::Prune, failure) => {
                self.prunes = false;
                if failure != Failure::Clash {
                    self.note = Some(format!("old keys could not be pruned: {message}"));
                }
                return retry(false, 0);
            }
            (_, Failure::Locked) if has_time => return retry(self.is_creating(), PAUSE_MS),
            // Most likely another process made them first. The claim will tell.
            (Stage::Create(_) | Stage::CommitCreated, _) => {
                self.creation = Some(Err(message.into()));
                return retry(false, 0);
            }
            // What is missing may have been replaced by a newer format, so look at that first.
            (_, Failure::Missing) if !self.checks_format => {
                self.checks_format = true;
                return retry(false, 0);
            }
            (_, Failure::Missing) => match self.creation.replace(Ok(())) {
                None => return retry(true, 0),
                Some(Ok(())) => (Ending::Down, message.into()),
                Some(Err(why)) => {
                    let fix = "run the SQL from database_schema (in Node, databaseSchema)";
                    (Ending::Down, format!("hookstamp_handled cannot be made, so {fix}: {why}"))
                }
            },
            (_, Failure::Clash) if has_time => return retry(false, PAUSE_MS),
            // SQLite has one lock for the file, and does not say that a repeat holds it.
            (Stage::Claim, Failure::Locked | Failure::Clash) if self.dialect != Dialect::Sqlite => {
                return self.give_up(Ending::Busy, None);
            }
            _ => (Ending::Down, message.into()),
        };
        self.give_up(ending, Some(note))
    }

    fn is_creating(&self) -> bool {
        matches!(self.stage, Stage::Create(_) | Stage::CommitCreated)
    }

    fn give_up(&mut self, ending: Ending, note: Option<String>) -> (Stage, Action) {
        self.note = note;
        (Stage::RollbackToEnd(ending), Action::Rollback)
    }

    fn end(&mut self, ending: Ending) -> (Stage, Action) {
        (Stage::RollbackToEnd(ending), Action::End(ending, self.note.take()))
    }

    /// Never so little that a healthy database could not answer, nor 0, which means no limit.
    fn time_left(&self, now_ms: u64) -> u32 {
        self.deadline_ms.saturating_sub(now_ms).clamp(250, u32::MAX.into()) as u32
    }
}
