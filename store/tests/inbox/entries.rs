//! What is saved of a request, and how it is found again.

use hookstamp::Scheme;
use hookstamp::inbox::{Bulk, Entry, Filter, Inbox, Options, Query, RouteOptions, Verified, read};

use crate::stores::{Pairs, Store, event, on_both_stores, request, route};
use crate::world::{Conduct, World, many};

on_both_stores!(
    keys_are_the_name_source_scope_and_event,
    a_batch_becomes_an_entry_for_each_item,
    any_bytes_and_text_are_kept,
    lists_page_and_deletions_go_by_filters,
);

fn saved(world: &mut World, source: &str, request: Verified<'_, Pairs>) -> Vec<Entry> {
    let entries = route(&world.inbox(), request.scheme, source).entries(request).unwrap();
    world.query(&Query::save(entries));
    world.list(world.filter())
}

fn keys_are_the_name_source_scope_and_event(store: fn() -> Store) {
    let mut world = World::new(store(), Options::default());
    let (stripe, dropbox) = (Scheme::named("stripe").unwrap(), Scheme::named("dropbox").unwrap());
    let first = || request(&stripe, br#"{"id":"evt_1","pending_webhooks":2}"#);
    assert_eq!(saved(&mut world, "a", first()).len(), 1);
    assert_eq!(saved(&mut world, "a", request(&stripe, br#"{"id":"evt_1"}"#)).len(), 1);
    assert_eq!(saved(&mut world, "b", first()).len(), 2);
    assert_eq!(saved(&mut world, "a", Verified { scope: Some("acme"), ..first() }).len(), 3);
    assert_eq!(saved(&mut world, "a", Verified { key: Some("own"), ..first() }).len(), 4);
    assert_eq!(saved(&mut world, "a", request(&dropbox, b"{}")).len(), 5);
    assert_eq!(saved(&mut world, "a", request(&dropbox, b"{}")).len(), 6);

    let other = Inbox::new(&Options { name: Some("other"), ..Options::default() }).unwrap();
    let twice = [event(&other, "a", "evt_1", "paid"), event(&other, "a", "evt_1", "paid")];
    world.query(&Query::save(twice.concat()));
    assert_eq!(world.list(Filter { name: "other".to_owned(), ..Filter::default() }).len(), 1);
    assert_eq!(read::names(world.query(&Query::names())).unwrap(), ["default", "other"]);
}

fn a_batch_becomes_an_entry_for_each_item(store: fn() -> Store) {
    let mut world = World::new(store(), Options::default());
    let sendgrid = Scheme::named("sendgrid").unwrap();
    let item = |id, topic| format!(r#"{{"sg_event_id":"{id}","event":"{topic}"}}"#);
    let [a, b, c] = [item("a", "open"), item("b", "click"), item("c", "open")];
    saved(&mut world, "mail", request(&sendgrid, b"[]"));
    saved(&mut world, "mail", request(&sendgrid, format!("[{a},{b}]").as_bytes()));
    let entries = saved(&mut world, "mail", request(&sendgrid, format!("[{b},{c}]").as_bytes()));
    let found: Vec<_> =
        entries.iter().map(|it| (it.topic.as_deref().unwrap(), &*it.body)).collect();
    assert_eq!(found, [("open", c.as_bytes()), ("click", b.as_bytes()), ("open", a.as_bytes())]);
}

fn any_bytes_and_text_are_kept(store: fn() -> Store) {
    let mut world = World::new(store(), Options::default());
    let stripe = Scheme::named("stripe").unwrap();
    let every_byte: Vec<u8> = (0..=255).cycle().take(100_000).collect();
    for body in [&every_byte[..], b"", br#"{"id":"a\u0000'$1%s","type":"\u0000"}"#] {
        let scope = Some("\0\u{1f600}");
        assert_eq!(
            saved(&mut world, "a", Verified { scope, ..request(&stripe, body) })[0].body,
            body
        );
    }
    assert_eq!(world.entry("a\0'$1%s").scope.unwrap(), "\u{fffd}\u{1f600}");
}

fn lists_page_and_deletions_go_by_filters(store: fn() -> Store) {
    let mut world = World::new(store(), Options::default());
    world.save("a", "paid", &many("a", 1100, Conduct::Hang));
    world.save("b", "paid", &many("b", 3, Conduct::Hang));
    let of_a = Filter { source: Some("a".to_owned()), ..world.filter() };
    let page = read::entries(world.query(&Query::list(of_a.clone(), None).unwrap())).unwrap();
    let next = world.list(Filter { before: Some(page[99].number), ..of_a.clone() });
    assert_eq!((page[0].id.as_deref(), next[0].id.as_deref()), (Some("a1099"), Some("a999")));

    assert!(Bulk::delete(world.filter()).is_err());
    let mut deletion = Bulk::delete(of_a).unwrap();
    while let Some(query) = deletion.query() {
        deletion.replied(world.query(&query)).unwrap();
    }
    assert_eq!((deletion.changed(), world.list(world.filter()).len()), (1100, 3));
}

#[test]
fn credentials_and_signatures_are_not_stored() {
    let mut world = World::new(crate::stores::sqlite(), Options::default());
    let custom = r#"{"name":"acme","headers":{"signature":"Acme-Seal"},"signed_content":"{body}",
        "constant_headers":[["X-Acme","SECRET"]]}"#;
    let custom = Scheme::from_json(custom).unwrap();
    let hidden = [
        "Acme-Seal",
        "Authorization",
        "Proxy-Authorization",
        "Cookie",
        "X-API-Key",
        "apikey",
        "X-Gitlab-Token",
        "X-Hub-Signature",
        "X-Shopify-Hmac-Sha256",
        "X-Auth",
        "X-Amzn-Oidc-Data",
        "Cf-Access-Jwt-Assertion",
        "X-Webhook-Secret",
        "Ocp-Apim-Subscription-Key",
    ];
    let kept =
        [("X-Author", "me"), ("Idempotency-Key", "1"), ("X-Original-Uri", "/h?a=1&key=SECRET")];
    let headers = [&hidden.map(|name| (name, "SECRET"))[..], &kept].concat();
    let query = "signature=SECRET&page=%32&access%5Ftoken=SECRET&apiKey=SECRET&code=SECRET&design";
    let params = serde_json::json!({"tenant": 7, "token": "SECRET"}).as_object().unwrap().clone();
    let request = Verified { headers: &headers[..], query, params, ..request(&custom, b"{}") };
    let entry = saved(&mut world, "a", request).remove(0);

    assert!(!entry.request.contains("SECRET"), "{}", entry.request);
    let stored = entry.stored().unwrap();
    let values: Vec<_> = stored.headers.iter().map(|(_, value)| value).collect();
    assert_eq!(values, ["me", "1", "/h?a=1"]);
    assert_eq!((&*stored.query, &stored.params["tenant"]), ("page=%32&design", &7.into()));
    assert_eq!(Scheme::from_json(&stored.scheme).unwrap().name(), "acme");
}

#[test]
fn unsafe_settings_are_refused() {
    let refusal = |options| Inbox::new(&options).unwrap_err().to_string();
    assert!(refusal(Options { is_postgres: true, ..Options::default() }).contains("needs a name"));
    assert!(refusal(Options { retry: Some(&[f64::NAN]), ..Options::default() }).contains("retry"));
    assert!(refusal(Options { lease: Some(0.0), ..Options::default() }).contains("lease"));
    assert!(
        refusal(Options { concurrency: Some(0), ..Options::default() }).contains("concurrency")
    );

    let inbox = Inbox::new(&Options::default()).unwrap();
    let (stripe, github) = (Scheme::named("stripe").unwrap(), Scheme::named("github").unwrap());
    let of = |scheme| RouteOptions { scheme: Some(scheme), ..RouteOptions::default() };
    let refusal = |options| inbox.route(&options).unwrap_err().to_string();
    assert!(refusal(RouteOptions::default()).contains("needs a scope"));
    assert!(refusal(of(&github)).contains("trust_headers"));
    inbox.route(&of(&stripe)).unwrap();
    assert!(refusal(of(&stripe)).contains("another route"));
    inbox.route(&RouteOptions { source: Some("stripe"), ..of(&stripe) }).unwrap();

    let tenants =
        inbox.route(&RouteOptions { has_scope: true, ..RouteOptions::default() }).unwrap();
    let late = tenants.entries(Verified { scope: Some("acme"), ..request(&stripe, b"{}") });
    assert!(late.unwrap_err().to_string().contains("another route"));

    inbox.route(&RouteOptions { trust_headers: Some(false), ..of(&github) }).unwrap();
    assert!(
        inbox.on("github", &["push".to_owned()]).unwrap_err().message().contains("never match")
    );
    assert_eq!(inbox.on("github", &["*".to_owned()]), Ok(0));
    assert!(inbox.on("github", &["*".to_owned()]).unwrap_err().message().contains("twice"));
}
