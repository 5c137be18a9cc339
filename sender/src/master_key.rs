//! `hookstamp master-key`

use anyhow::Result;
use clap::{Args, Subcommand};
use serde_json::json;

use crate::keys::Printout;
use crate::logging;
use crate::store::{DatabaseArgs, IfNew, Store};
use crate::vault::{SourceArgs, Vault};

/// Replace the key that encrypts the endpoint secrets of `hookstamp serve`
#[derive(Debug, Args)]
pub struct MasterKeyArgs {
    #[command(flatten)]
    database: DatabaseArgs,
    #[command(flatten)]
    source: SourceArgs,
    #[command(subcommand)]
    action: Action,
}

#[derive(Debug, Subcommand)]
enum Action {
    /// Encrypt everything with the last key given; first add it after the old one on every server
    Rotate,
}

/// Runs `hookstamp master-key`.
pub fn master_key(args: MasterKeyArgs) -> Result<Printout> {
    let MasterKeyArgs { database, source, action: Action::Rotate } = args;
    logging::start(logging::Format::Text);
    tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(async {
        let location = database.location()?;
        let store = Store::open(&location, IfNew::Refuse).await?;
        let result =
            async { Vault::open(&store, &location, &source).await?.rotate(&store).await }.await;
        store.close().await;
        let count = result?;
        let text = format!(
            "encrypted {count} values with the new key; only older backups need the old one"
        );
        Ok(Printout { json: json!({ "encrypted": count }), text })
    })
}
