//! `hookstamp keys`: create, list and revoke API keys.

use anyhow::{Result, bail};
use clap::{Args, Subcommand};
use serde_json::{Value, json};

use crate::space::{Mode, Scope, Space};
use crate::store::{ApiKey, DatabaseArgs, IfNew, Store};
use crate::{clock, logging};

/// Create, list and revoke the API keys of `hookstamp serve`
#[derive(Debug, Args)]
pub struct KeysArgs {
    #[command(flatten)]
    database: DatabaseArgs,
    #[command(subcommand)]
    action: Action,
}

#[derive(Debug, Subcommand)]
enum Action {
    /// Print a new API key; it cannot be shown again
    Create {
        /// Whose key it is; tenants never see each other's endpoints or events
        #[arg(long, value_name = "NAME", value_parser = parse_tenant)]
        #[arg(required_unless_present = "operator")]
        tenant: Option<String>,
        /// The key acts for whichever tenant a request names in Hookstamp-Tenant
        #[arg(long, conflicts_with = "tenant")]
        operator: bool,
        /// Test and live mode are as separate as two tenants
        #[arg(long)]
        mode: Mode,
        /// What the key may do; repeat it or separate with commas [default: both]
        #[arg(long = "scope", alias = "scopes", value_name = "SCOPE", value_delimiter = ',')]
        scopes: Vec<Scope>,
    },
    /// List the keys by id, with their tenant, mode and scopes
    List,
    /// Revoke a key; running servers refuse it within a second
    Revoke {
        /// The key's id, from `keys list`, or the key itself
        key: String,
    },
}

/// A command's result in both of its forms.
#[derive(Debug)]
pub struct Printout {
    /// For programs.
    pub json: Value,
    /// For people.
    pub text: String,
}

/// Runs `hookstamp keys`.
pub fn keys(args: KeysArgs) -> Result<Printout> {
    logging::start(logging::Format::Text);
    tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(async {
        let location = args.database.location()?;
        let if_new = match args.action {
            Action::Create { .. } => IfNew::Create,
            Action::List | Action::Revoke { .. } => IfNew::Refuse,
        };
        let store = Store::open(&location, if_new).await?;
        let result = run(&store, args.action).await;
        store.close().await;
        result
    })
}

async fn run(store: &Store, action: Action) -> Result<Printout> {
    match action {
        Action::Create { tenant, mode, scopes, .. } => {
            let scopes = if scopes.is_empty() { Scope::ALL.to_vec() } else { scopes };
            let space = tenant.map_or(Space::of_operator(mode), |name| Space::new(mode, &name));
            let key = store.create_key(&space, &scopes).await?;
            Ok(Printout { json: json!({ "key": key }), text: key })
        }
        Action::List => {
            let keys = store.keys().await?;
            let heading = "ID\tTENANT\tMODE\tSCOPES\tCREATED\tREVOKED".to_owned();
            let lines: Vec<_> = [heading].into_iter().chain(keys.iter().map(line)).collect();
            Ok(Printout {
                json: keys.iter().map(|key| key.describe(&key.space)).collect(),
                text: lines.join("\n"),
            })
        }
        Action::Revoke { key } => {
            if !store.revoke_key(key.trim()).await? {
                bail!("this database has no such key; `hookstamp keys list` shows their ids");
            }
            Ok(Printout { json: json!({ "revoked": true }), text: "revoked".into() })
        }
    }
}

fn line(key: &ApiKey) -> String {
    let tenant = if key.space.is_operator() { "(operator)" } else { key.space.tenant() };
    let mode = key.space.mode().as_str();
    let created = clock::iso(key.created_at);
    let revoked = key.revoked_at.map_or("-".into(), clock::iso);
    format!("{}\t{tenant}\t{mode}\t{}\t{created}\t{revoked}", key.id, key.scopes)
}

fn parse_tenant(text: &str) -> Result<String, String> {
    Space::of_tenant(Mode::Test, text).map(|space| space.tenant().to_owned())
}
