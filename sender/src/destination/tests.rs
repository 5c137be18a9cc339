//! Addresses other than loopback are only classified here; nothing connects to them.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use hyper::Request;
use tokio::net::TcpListener;

use super::client::{Lookup, Resolver};
use super::*;

fn strict() -> Guard {
    Guard::default()
}

fn dev() -> Guard {
    Guard { allow_loopback: true, ..strict() }
}

fn allowing(ranges: &str) -> Guard {
    Guard { networks: ranges.split(',').map(|it| parse_network(it).unwrap()).collect(), ..strict() }
}

fn answering(answer: &'static [&'static str]) -> Lookup {
    Arc::new(move |_| Box::pin(async { Ok(answer.iter().map(|it| it.parse().unwrap()).collect()) }))
}

async fn resolve(guard: Guard, name: &str, answer: &'static [&'static str]) -> Vec<String> {
    let addresses = Resolver { guard, lookup: answering(answer) }.resolve(name.into()).await;
    addresses.into_iter().flatten().map(|address| address.to_string()).collect()
}

#[tokio::test]
async fn a_named_range_opens_that_range_alone_and_only_over_https() {
    let guard = allowing("10.1.0.0/16, fd12::/16,192.168.0.7");
    let opened =
        "https://10.1.2.3/ https://[::ffff:10.1.2.3]/ https://[fd12::1]/ https://192.168.0.7/";
    for url in opened.split_whitespace() {
        assert!(guard.check_url(url).is_ok(), "{url}");
    }
    for url in
        "http://10.1.2.3/ https://10.2.0.1/ https://192.168.0.8/ https://localhost/".split(' ')
    {
        assert!(guard.check_url(url).is_err(), "{url}");
    }
    let mixed = &["10.1.0.1", "10.2.0.1", "127.0.0.1"];
    assert_eq!(resolve(guard.clone(), "hooks.example", mixed).await, ["10.1.0.1"]);
    assert!(resolve(guard, "app.localhost", mixed).await.is_empty());
    assert_eq!(parse_network("10.1.2.3/8").unwrap_err(), "that range starts at 10.0.0.0/8");
}

#[test]
fn a_wide_range_does_not_open_a_metadata_address() {
    let everything = allowing("0.0.0.0/0,::/0");
    for text in ["169.254.169.254", "64:ff9b::169.254.169.254", "fd00:ec2::254", "168.63.129.16"] {
        assert!(!everything.names(text.parse().unwrap()), "{text}");
    }
    assert!(allowing("169.254.7.0/24").names("169.254.7.7".parse().unwrap()));
}

#[test]
fn addresses_are_classified() {
    let not_public = "0.0.0.0 10.1.2.3 100.64.0.0 100.127.255.255 127.0.0.1 127.9.9.9 \
        168.63.129.16 169.254.169.254 172.16.0.0 172.31.255.255 192.0.0.192 192.0.2.1 192.168.1.1 \
        198.19.0.1 198.51.100.1 203.0.113.1 224.0.0.1 240.0.0.1 255.255.255.255 :: ::1 ::10.0.0.1 \
        ::ffff:10.0.0.1 ::ffff:127.0.0.1 64:ff9b::10.0.0.1 64:ff9b:1::1 100::1 2001::1 2001:db8::1 \
        2002:a00:1:: 3fff::1 5f00::1 fc00::1 fd00:ec2::254 fe80::1 fec0::1 ff02::1";
    for text in not_public.split_whitespace() {
        assert!(!is_public(text.parse().unwrap()), "{text}");
    }
    let public = "1.0.0.0 9.255.255.255 11.0.0.0 100.63.255.255 100.128.0.0 172.15.255.255 \
        172.32.0.0 223.255.255.255 ::ffff:11.0.0.1 64:ff9b::11.0.0.1 2001:200::1 2a00::1";
    for text in public.split_whitespace() {
        assert!(is_public(text.parse().unwrap()), "{text}");
    }
}

#[test]
fn urls_are_checked_however_their_address_is_spelled() {
    let always = "https://hooks.example/a?b=c https://hooks.example:8443 https://11.0.0.1/ \
        https://localhost.example/";
    let dev_only = "http://127.0.0.1:8000/ https://127.0.0.1/ http://localhost/ https://LOCALHOST./ \
        https://app.localhost/ http://[::1]/ https://2130706433/ https://0x7f.1/ https://0177.0.0.1/ \
        https://[::ffff:7f00:1]/";
    let never = "http://hooks.example/ http://11.0.0.1/ https://10.0.0.1/ https://0xa9fea9fe/ \
        https://[fd00::1]/ http://0.0.0.0/ https://user:password@hooks.example/ ftp://127.0.0.1/ \
        file:///hooks hooks.example/a http://localhost.example/";
    for (urls, by_default, in_development) in
        [(always, true, true), (dev_only, false, true), (never, false, false)]
    {
        for url in urls.split_whitespace() {
            assert_eq!(strict().check_url(url).is_ok(), by_default, "{url}");
            assert_eq!(dev().check_url(url).is_ok(), in_development, "{url}");
        }
    }
}

#[tokio::test]
async fn only_allowed_addresses_leave_the_resolver() {
    let mixed = &["10.0.0.1", "11.0.0.1", "127.0.0.1"];
    assert_eq!(resolve(strict(), "hooks.example", mixed).await, ["11.0.0.1"]);
    assert_eq!(resolve(dev(), "hooks.example", mixed).await, ["11.0.0.1", "127.0.0.1"]);
    assert_eq!(resolve(dev(), "app.localhost", mixed).await, ["127.0.0.1"]);
    assert!(resolve(dev(), "hooks.example", &["10.0.0.1"]).await.is_empty());
}

#[tokio::test]
async fn the_client_does_not_connect_to_a_name_that_resolves_to_loopback() {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("https://hooks.example:{}/", listener.local_addr().unwrap().port());
    let connections = Arc::new(AtomicUsize::new(0));
    let counter = Arc::clone(&connections);
    tokio::spawn(async move {
        while let Ok(_connection) = listener.accept().await {
            counter.fetch_add(1, Ordering::SeqCst);
        }
    });
    let post = async |guard| {
        let client = Client::new(guard, answering(&["127.0.0.1"]), None, Duration::from_secs(60));
        client.unwrap().send(Request::post(&url).body(String::new()).unwrap()).await
    };

    let refusal = anyhow::Error::from(post(strict()).await.unwrap_err());
    assert_eq!(refusal.root_cause().to_string(), "hooks.example has no public address");
    assert_eq!(connections.load(Ordering::SeqCst), 0);

    // The same request does reach the listener, which hangs up, once loopback is allowed.
    post(dev()).await.unwrap_err();
    assert_eq!(connections.load(Ordering::SeqCst), 1);
}
