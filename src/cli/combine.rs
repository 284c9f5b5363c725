//! `ferine combine`.

use super::Failure;

#[derive(Debug, clap::Args)]
pub struct Args {}

pub fn run(_: &Args) -> Result<(), Failure> {
    Err(Failure::Message("`ferine combine` is not implemented".into()))
}
