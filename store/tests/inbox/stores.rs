//! Both stores behind one call, on a clock that the test sets.

use hookstamp::Scheme;
use hookstamp::inbox::{Inbox, NewEntry, Query, Route, RouteOptions, Verified};
use hookstamp::sql::Row;
use hookstamp_store::SqliteInbox;

pub(crate) type Store = Box<dyn FnMut(&Query, i64) -> Vec<Row>>;

pub(crate) fn sqlite() -> Store {
    let folder = tempfile::tempdir().unwrap();
    let file = SqliteInbox::open(folder.path().join("inbox.db")).unwrap();
    Box::new(move |query, now| {
        let _kept = &folder;
        file.run_at(query, now).unwrap()
    })
}

/// A new schema, in which `statement_timestamp()` is ours. Run by `make test-store`.
#[cfg(feature = "postgres")]
pub(crate) fn postgres() -> Store {
    use hookstamp::sql::Statement;

    let url = std::env::var("POSTGRES_URL").expect("run this under scripts/with-postgres");
    let mut database = hookstamp_store::PostgresInbox::connect(&format!("{url}/postgres")).unwrap();
    let schema = hookstamp::generate_id().unwrap();
    for text in [
        format!("CREATE SCHEMA {schema}"),
        format!("SET search_path = {schema}, pg_catalog"),
        "SET synchronous_commit = off".to_owned(),
        "CREATE FUNCTION statement_timestamp() RETURNS timestamptz STABLE
         RETURN to_timestamp(current_setting('test.now')::bigint / 1000.0)"
            .to_owned(),
        hookstamp::inbox::postgres::CREATE.clone(),
    ] {
        database.run(&Statement::new(text, Vec::new())).unwrap();
    }
    database.check().unwrap();
    Box::new(move |query, now| {
        database.run(&Statement::new(format!("SET test.now = {now}"), Vec::new())).unwrap();
        database.run(&query.postgres()).unwrap()
    })
}

/// Declares each function of a [`Store`] as a test on both.
macro_rules! on_both_stores {
    ($($name:ident),* $(,)?) => {
        mod sqlite {
            $(#[test] fn $name() { super::$name($crate::stores::sqlite) })*
        }
        #[cfg(feature = "postgres")]
        mod postgres {
            $(#[test] fn $name() { super::$name($crate::stores::postgres) })*
        }
    };
}
pub(crate) use on_both_stores;

pub(crate) type Pairs = [(&'static str, &'static str)];

pub(crate) fn request<'a>(scheme: &'a Scheme, body: &'a [u8]) -> Verified<'a, Pairs> {
    Verified {
        scheme,
        signed_id: None,
        timestamp: Some(1),
        secret_index: 0,
        body,
        headers: &[],
        query: "",
        params: serde_json::Map::new(),
        scope: None,
        key: None,
    }
}

pub(crate) fn route(inbox: &Inbox, scheme: &Scheme, source: &str) -> Route {
    let options = RouteOptions { scheme: Some(scheme), source: Some(source), ..Default::default() };
    inbox.route(&RouteOptions { trust_headers: Some(true), ..options }).unwrap()
}

/// One Stripe event.
pub(crate) fn event(inbox: &Inbox, source: &str, id: &str, topic: &str) -> Vec<NewEntry> {
    let stripe = Scheme::named("stripe").unwrap();
    let body = serde_json::json!({"id": id, "type": topic}).to_string();
    route(inbox, &stripe, source).entries(request(&stripe, body.as_bytes())).unwrap()
}
