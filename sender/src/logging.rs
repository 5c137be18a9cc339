//! The log, which goes to standard error.

use clap::ValueEnum;

#[derive(Clone, Copy, Debug, ValueEnum)]
pub(crate) enum Format {
    Text,
    /// One object a line
    Json,
}

pub(crate) fn start(format: Format) {
    let log = tracing_subscriber::fmt().with_writer(std::io::stderr).with_target(false);
    // An embedding program may have set up logging already.
    let _ = match format {
        Format::Text => log.try_init(),
        Format::Json => log.json().flatten_event(true).try_init(),
    };
}
