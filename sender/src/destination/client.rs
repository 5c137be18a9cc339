//! The HTTP client. It connects only to addresses that the guard allows, so a name that changes its
//! answer after it was registered gains nothing. It follows no redirect and reads no proxy variable.

use std::net::{IpAddr, SocketAddr};
use std::sync::Arc;
use std::task::{Context, Poll};
use std::time::Duration;
use std::{fmt, io, vec};

use anyhow::Context as _;
use axum::BoxError;
use futures_util::future::BoxFuture;
use hyper::body::Incoming;
use hyper::header::{CONNECTION, HeaderValue};
use hyper::{Request, Response, Uri};
use hyper_rustls::{HttpsConnector, HttpsConnectorBuilder, MaybeHttpsStream};
use hyper_util::client::legacy::connect::HttpConnector;
use hyper_util::client::legacy::connect::dns::Name;
use hyper_util::client::legacy::{self, Error};
use hyper_util::rt::{TokioExecutor, TokioIo, TokioTimer};
use tokio::net::TcpStream;
use tower_service::Service;

use super::metered::Metered;
use super::{Guard, Proxy};

/// Under the 5 s after which Node and uvicorn close an idle connection.
const IDLE_TIMEOUT: Duration = Duration::from_secs(4);
/// A fan-out to many hosts must not leave a connection open to each.
const MAX_IDLE_CONNECTIONS: usize = 1024;

pub(super) type Stream = TokioIo<TcpStream>;
/// Finds a name's addresses.
pub(crate) type Lookup =
    Arc<dyn Fn(String) -> BoxFuture<'static, io::Result<Vec<IpAddr>>> + Send + Sync>;

#[derive(Debug)]
pub(crate) struct Client {
    pool: legacy::Client<Connector, String>,
    /// Each open connection, and each request under way, holds a clone of one of these.
    connections: Arc<()>,
    requests: Arc<()>,
}

#[derive(Clone)]
pub(super) struct Resolver {
    pub(super) guard: Guard,
    pub(super) lookup: Lookup,
}

/// Makes the TCP connection, directly or through the proxy.
#[derive(Clone, Debug)]
struct Dialer {
    resolver: Resolver,
    proxy: Option<Proxy>,
}

#[derive(Clone, Debug)]
struct Connector {
    https: HttpsConnector<Dialer>,
    timeout: Duration,
    connections: Arc<()>,
}

pub(crate) fn system_lookup() -> Lookup {
    Arc::new(|name| {
        Box::pin(async {
            Ok(tokio::net::lookup_host((name, 0)).await?.map(|it| it.ip()).collect())
        })
    })
}

impl Client {
    pub(crate) fn new(
        guard: Guard,
        lookup: Lookup,
        proxy: Option<Proxy>,
        timeout: Duration,
    ) -> anyhow::Result<Self> {
        #[allow(deprecated, reason = "ring lacks post-quantum key exchange, but builds far faster")]
        let provider = rustls::crypto::ring::default_provider();
        let https = HttpsConnectorBuilder::new()
            .with_provider_and_platform_verifier(provider)
            .context("cannot set up HTTPS; are the system's CA certificates installed?")?
            .https_or_http()
            .enable_http1()
            .wrap_connector(Dialer { resolver: Resolver { guard, lookup }, proxy });
        let connections = Arc::new(());
        let pool = legacy::Client::builder(TokioExecutor::new())
            .pool_timer(TokioTimer::new())
            .pool_idle_timeout(IDLE_TIMEOUT)
            .build(Connector { https, timeout, connections: Arc::clone(&connections) });
        Ok(Self { pool, connections, requests: Arc::new(()) })
    }

    /// The request's URL must have passed [`Guard::check_url`].
    pub(crate) async fn send(
        &self,
        mut request: Request<String>,
    ) -> Result<Response<Incoming>, Error> {
        let under_way = Arc::clone(&self.requests);
        if Arc::strong_count(&self.connections)
            > Arc::strong_count(&under_way) + MAX_IDLE_CONNECTIONS
        {
            request.headers_mut().insert(CONNECTION, HeaderValue::from_static("close"));
        }
        self.pool.request(request).await
    }
}

impl Resolver {
    /// Those of the name's addresses that are allowed, of which there is at least one.
    pub(super) async fn resolve(self, name: String) -> io::Result<Vec<IpAddr>> {
        let mut addresses = (self.lookup)(name.clone()).await?;
        addresses.retain(|address| self.guard.allows(&name, *address));
        if addresses.is_empty() {
            return Err(io::Error::other(format!("{name} has no public address")));
        }
        Ok(addresses)
    }
}

impl fmt::Debug for Resolver {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.guard.fmt(formatter)
    }
}

impl Service<Name> for Resolver {
    type Response = vec::IntoIter<SocketAddr>;
    type Error = io::Error;
    type Future = BoxFuture<'static, io::Result<Self::Response>>;

    fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, name: Name) -> Self::Future {
        let resolving = self.clone().resolve(name.as_str().to_owned());
        Box::pin(async {
            let addresses = resolving.await?.into_iter().map(|address| SocketAddr::new(address, 0));
            Ok(Vec::from_iter(addresses).into_iter())
        })
    }
}

impl Service<Uri> for Dialer {
    type Response = Stream;
    type Error = BoxError;
    type Future = BoxFuture<'static, Result<Stream, BoxError>>;

    fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<Result<(), BoxError>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, destination: Uri) -> Self::Future {
        let resolver = self.resolver.clone();
        if let Some(proxy) = self.proxy.clone() {
            return Box::pin(proxy.connect(destination, resolver));
        }
        let mut tcp = HttpConnector::new_with_resolver(resolver);
        tcp.enforce_http(false);
        tcp.set_nodelay(true);
        Box::pin(async move { Ok(tcp.call(destination).await?) })
    }
}

impl Service<Uri> for Connector {
    type Response = Metered<MaybeHttpsStream<Stream>>;
    type Error = BoxError;
    type Future = BoxFuture<'static, Result<Self::Response, BoxError>>;

    fn poll_ready(&mut self, context: &mut Context<'_>) -> Poll<Result<(), BoxError>> {
        self.https.poll_ready(context)
    }

    fn call(&mut self, destination: Uri) -> Self::Future {
        // The pool may go on connecting after the attempt that asked for it has ended. The extra
        // second leaves it to that attempt to report its own timeout.
        let limit = self.timeout + Duration::from_secs(1);
        let connecting = tokio::time::timeout(limit, self.https.call(destination));
        let counted = Arc::clone(&self.connections);
        Box::pin(async { Ok(Metered::new(connecting.await??, counted)) })
    }
}
