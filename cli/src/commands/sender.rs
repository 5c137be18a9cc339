//! `hookstamp serve`, `keys` and `master-key`, which the `hookstamp-sender` crate implements.

use std::fmt::Display;
use std::io::{self, ErrorKind};

use hookstamp_sender::{KeysArgs, MasterKeyArgs, Printout, ServeArgs};

use crate::output::{Failure, Output, Result, Status};

pub(crate) fn serve(args: ServeArgs) -> Result<Status> {
    hookstamp_sender::serve(args).map(|()| Status::Done).map_err(|error| {
        match error.downcast_ref().map(io::Error::kind) {
            Some(ErrorKind::AddrInUse) => Failure::network(format!("{error:#}")),
            _ => Failure::argument(format!("{error:#}")),
        }
    })
}

pub(crate) fn keys(args: KeysArgs, output: Output) -> Result<Status> {
    print(hookstamp_sender::keys(args), output)
}

pub(crate) fn master_key(args: MasterKeyArgs, output: Output) -> Result<Status> {
    print(hookstamp_sender::master_key(args), output)
}

fn print(result: std::result::Result<Printout, impl Display>, output: Output) -> Result<Status> {
    let printout = result.map_err(|error| Failure::argument(format!("{error:#}")))?;
    output.print(&printout.json, &printout.text)?;
    Ok(Status::Done)
}
