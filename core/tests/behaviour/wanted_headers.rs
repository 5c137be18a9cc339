//! A binding may leave out the headers that are not wanted, and cut long values.

use hookstamp::headers::{CUT_AT, name_in_environ};
use hookstamp::{Request, Scheme};
use hookstamp_model::case::SCHEMES;
use hookstamp_model::{Case, Choices};

use crate::{genuine, scheme};

fn as_a_binding_passes_it(case: &Case) -> Case {
    let wanted = case.headers.iter().filter_map(|(name, value)| {
        let name = case.scheme.wanted_header(name.as_bytes())?;
        Some((name.to_owned(), value[..value.len().min(CUT_AT)].to_vec()))
    });
    Case { headers: wanted.collect(), ..case.clone() }
}

#[test]
fn the_wanted_headers_get_the_verdict_and_message_of_the_whole_request() {
    let mutated = (0..2000).map(|seed| Case::mutated(&mut Choices::seeded(seed)));
    let in_another_scheme = SCHEMES.iter().flat_map(|sent| {
        let headers = Case::genuine(sent).headers;
        ["standard", "endorsed-sign", "twilio"]
            .map(|expected| Case { headers: headers.clone(), ..genuine(expected) })
    });
    for case in mutated.chain(in_another_scheme) {
        assert_eq!(as_a_binding_passes_it(&case).verify(), case.verify());
    }
}

#[test]
fn a_cut_value_is_still_too_long_without_its_padding() {
    let headers = [("webhook-challenge", " ".repeat(9) + &"x".repeat(CUT_AT - 9))];
    assert_eq!(Request::new(b"", &headers).header("webhook-challenge").unwrap().len(), CUT_AT);
}

#[test]
fn ordinary_headers_are_not_wanted() {
    for name in ["host", "user-agent", "accept", "x-forwarded-for", "cookie", "HTTP_WEBHOOK_ID", ""]
    {
        assert_eq!(scheme("standard").wanted_header(name.as_bytes()), None);
    }
}

#[test]
fn every_wanted_header_is_found_in_any_case_and_in_an_environ() {
    let custom = r#"{"name":"a","headers":{"signature":"X_Signature"},"signed_content":"{body}"}"#;
    let custom = Scheme::from_json(custom).unwrap();
    assert_eq!(custom.wanted_environ_key(b"HTTP_X_SIGNATURE"), Some("x_signature"));
    for scheme in SCHEMES.iter() {
        for name in scheme.wanted_headers() {
            assert_eq!(scheme.wanted_header(name.to_uppercase().as_bytes()), Some(name));
            let key = format!("HTTP_{}", name.to_uppercase().replace('-', "_"));
            assert_eq!(scheme.wanted_environ_key(key.as_bytes()), Some(name));
        }
    }
}

#[test]
fn only_an_environs_headers_have_names() {
    assert_eq!(name_in_environ(b"HTTP_X_REAL_IP").unwrap(), b"x-real-ip");
    assert_eq!(name_in_environ(b"CONTENT_TYPE").unwrap(), b"content-type");
    assert_eq!(name_in_environ(b"WEBHOOK_ID"), None);
    assert_eq!(scheme("standard").wanted_environ_key(b"WEBHOOK_ID"), None);
}
