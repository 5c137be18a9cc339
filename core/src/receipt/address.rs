//! Where a request was sent: its scope for duplicate keys, and the URL that its sender signed.

use percent_encoding::percent_decode;

use crate::{Error, Result, Scheme, escape};

/// A proxy, the server and the router may each decode a path once.
const DECODING_PASSES: usize = 3;

/// A URL or a request target, split but not altered.
pub(super) struct Address<'a> {
    origin: Option<&'a str>,
    path: &'a str,
    query: Option<&'a str>,
}

impl<'a> Address<'a> {
    pub(super) fn parse(text: &'a str) -> Self {
        let text = text.split_once('#').map_or(text, |(before, _)| before);
        let (rest, query) = text.split_once('?').map_or((text, None), |(a, b)| (a, Some(b)));
        let host_start = if rest.starts_with('/') { None } else { rest.find("://") };
        let Some(host_start) = host_start.map(|at| at + "://".len()) else {
            return Self { origin: None, path: rest, query };
        };
        let host_end = rest[host_start..].find(['/', '\\']).map_or(rest.len(), |n| host_start + n);
        Self { origin: Some(&rest[..host_end]), path: &rest[host_end..], query }
    }

    pub(super) fn query_parameter(&self, name: &str) -> Option<String> {
        form_urlencoded::parse(self.query?.as_bytes())
            .find_map(|(key, value)| (key == name).then(|| value.into_owned()))
    }

    /// The URL as the sender wrote it. A `public_url` without a path replaces only the origin.
    /// The query is the request's own, since senders add to it.
    pub(super) fn signed_url(
        &self,
        public_url: Option<&str>,
        origin: Option<&str>,
    ) -> Option<String> {
        let public = public_url.map(Address::parse);
        let (origin, path) = match &public {
            Some(public) if public.path.is_empty() && self.path != "/" => {
                (public.origin, self.path)
            }
            Some(public) => (public.origin, public.path),
            None => (origin.or(self.origin), self.path),
        };
        Some(match self.query.or(public.and_then(|public| public.query)) {
            Some(query) => format!("{}{path}?{query}", origin?),
            None => format!("{}{path}", origin?),
        })
    }
}

pub(super) fn checked_public_url(url: &str) -> Result<String> {
    let url = url.trim();
    let origin = Address::parse(url).origin.and_then(|origin| origin.split_once("://"));
    match origin {
        Some(("http" | "https", host)) if !host.is_empty() => Ok(url.to_owned()),
        _ => Err(Error::argument(format!(
            "the public URL must be the whole URL that the sender was given, such as \
             https://hooks.example/sms; got {}",
            escape(url.as_bytes())
        ))),
    }
}

/// The scope of a route that names none: the scheme and the path.
///
/// Routers take many spellings of a path, and the path is seldom signed. All of them get one
/// scope, so that none can replay an event: letter case, percent-escapes, repeated and trailing
/// slashes, dot segments, `;` parameters, the query and the host make no difference.
pub fn default_scope(scheme: &Scheme, path: &str) -> String {
    let mut bytes = Address::parse(path).path.as_bytes().to_vec();
    for _ in 0..DECODING_PASSES {
        if bytes.contains(&b'%') {
            bytes = percent_decode(&bytes).collect();
        }
    }
    let decoded = String::from_utf8_lossy(&bytes).to_lowercase();
    let decoded = decoded.split_once(';').map_or(&*decoded, |(before, _)| before);
    let mut segments = Vec::new();
    for segment in decoded.split(['/', '\\']).map(str::trim) {
        match segment {
            "" | "." => {}
            ".." => drop(segments.pop()),
            _ => segments.push(segment),
        }
    }
    format!("{}:/{}", scheme.name(), segments.join("/"))
}
