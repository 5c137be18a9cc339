//! An egress proxy, reached with `CONNECT`.

use std::fmt;
use std::net::{IpAddr, SocketAddr};

use anyhow::{Context, Result, ensure};
use axum::BoxError;
use base64::prelude::*;
use hyper::Uri;
use hyper::header::HeaderValue;
use hyper_util::client::legacy::connect::HttpConnector;
use hyper_util::client::legacy::connect::proxy::Tunnel;
use percent_encoding::percent_decode_str;
use tower_service::Service;
use url::Url;

use super::client::{Resolver, Stream};

#[derive(Clone)]
pub(crate) struct Proxy {
    tunnel: Tunnel<HttpConnector>,
    /// The proxy is given names, and not the addresses that the guard has checked.
    resolves: bool,
}

impl Proxy {
    /// No error repeats `text`, which may hold a password.
    pub(crate) fn new(text: &str, resolves: bool) -> Result<Self> {
        const FORM: &str = "--proxy takes http://HOST:PORT, or http://USER:PASSWORD@HOST:PORT";
        let url = Url::parse(text).context(FORM)?;
        ensure!(url.scheme() == "http" && url.path() == "/", FORM);
        let address = &url[url::Position::BeforeHost..url::Position::AfterPort];
        let mut tcp = HttpConnector::new();
        tcp.set_nodelay(true);
        let mut tunnel = Tunnel::new(format!("http://{address}").parse().context(FORM)?, tcp);
        if !url.username().is_empty() || url.password().is_some() {
            let pair = format!("{}:{}", url.username(), url.password().unwrap_or(""));
            let encoded = BASE64_STANDARD.encode(Vec::from_iter(percent_decode_str(&pair)));
            tunnel = tunnel.with_auth(HeaderValue::try_from(format!("Basic {encoded}"))?);
        }
        Ok(Self { tunnel, resolves })
    }

    pub(super) async fn connect(
        mut self,
        destination: Uri,
        resolver: Resolver,
    ) -> Result<Stream, BoxError> {
        let host = destination.host().unwrap_or_default();
        let is_https = destination.scheme_str() == Some("https");
        let port = destination.port_u16().unwrap_or(if is_https { 443 } else { 80 });
        // An address in a URL has been checked with the URL.
        let is_address = host.trim_matches(['[', ']']).parse::<IpAddr>().is_ok();
        let targets = if self.resolves || is_address {
            vec![format!("{host}:{port}")]
        } else {
            let addresses = resolver.resolve(host.to_owned()).await?;
            addresses
                .into_iter()
                .map(|address| SocketAddr::new(address, port).to_string())
                .collect()
        };
        let mut failure = String::new();
        for target in targets {
            match self.tunnel.call(format!("https://{target}").parse()?).await {
                Ok(stream) => return Ok(stream),
                Err(error) => failure = anyhow::Error::from(error).root_cause().to_string(),
            }
        }
        Err(format!("the proxy: {failure}").into())
    }
}

impl fmt::Debug for Proxy {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Proxy").field("resolves", &self.resolves).finish_non_exhaustive()
    }
}
