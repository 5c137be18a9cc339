//! The SQLite file itself.

use std::path::Path;

use hookstamp::inbox::{Filter, Inbox, Options, Query, read};
use hookstamp_store::{SqliteInbox, SqliteStore};
use rusqlite::Connection;

use crate::stores::event;

fn waiting(file: &SqliteInbox) -> i64 {
    let filter = Filter { name: "default".to_owned(), ..Filter::default() };
    read::counts(file.run(&Query::counts(filter)).unwrap()).unwrap()[0].1
}

fn save(file: &SqliteInbox, id: &str) -> Result<(), hookstamp_store::StoreError> {
    file.save(event(&Inbox::new(&Options::default()).unwrap(), "a", id, "paid"))
}

#[test]
fn threads_that_save_together_each_find_their_entry() {
    let folder = tempfile::tempdir().unwrap();
    let file = SqliteInbox::open(folder.path().join("inbox.db")).unwrap();
    std::thread::scope(|scope| {
        for thread in 0..16 {
            let file = &file;
            scope.spawn(move || {
                for number in 0..20 {
                    let id = format!("{} {number}", thread / 2);
                    save(file, &id).unwrap();
                    let filter =
                        Filter { name: "default".into(), id: Some(id), ..Filter::default() };
                    assert_eq!(file.run(&Query::list(filter, None).unwrap()).unwrap().len(), 1);
                }
            });
        }
    });
    assert_eq!(waiting(&file), 160);
}

#[test]
fn a_locked_file_fails_every_save_and_then_recovers() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("inbox.db");
    let file = SqliteInbox::open(&path).unwrap();
    let other = Connection::open(&path).unwrap();
    other.execute_batch("BEGIN IMMEDIATE").unwrap();
    std::thread::scope(|scope| {
        for id in ["a", "b", "c"] {
            let file = &file;
            scope
                .spawn(move || assert!(save(file, id).unwrap_err().to_string().contains("locked")));
        }
    });
    drop(other);
    save(&file, "a").unwrap();
    assert_eq!(waiting(&file), 1);
}

#[test]
fn only_an_inbox_of_this_format_is_opened() {
    let folder = tempfile::tempdir().unwrap();
    let [missing, store, newer] = ["a", "b", "c"].map(|name| folder.path().join(name));
    let refusal = |path: &Path| SqliteInbox::open_existing(path).unwrap_err().to_string();
    assert!(refusal(&missing).contains("no inbox") && !missing.exists());
    SqliteStore::open(&store).unwrap();
    assert!(refusal(&store).contains("a file of its own"));
    SqliteInbox::open(&newer).unwrap();
    Connection::open(&newer).unwrap().pragma_update(None, "user_version", 2).unwrap();
    assert!(refusal(&newer).contains("format 2"));
}
