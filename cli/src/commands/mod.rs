pub(crate) mod inbox;
pub(crate) mod listen;
pub(crate) mod schemes;
pub(crate) mod secret;
pub(crate) mod send;
pub(crate) mod sender;
pub(crate) mod sign;
pub(crate) mod verify;

use reqwest::Url;

use crate::output::{Failure, Result};

fn block_on<T>(future: impl Future<Output = Result<T>>) -> Result<T> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    runtime.map_err(Failure::network)?.block_on(future)
}

fn web_url(text: &str) -> Result<Url> {
    let mut url = Url::parse(text)
        .ok()
        .filter(|url| matches!(url.scheme(), "http" | "https"))
        .ok_or_else(|| Failure::argument("give a whole URL, starting with http:// or https://"))?;
    // A fragment is never sent, so it must not be signed.
    url.set_fragment(None);
    Ok(url)
}
