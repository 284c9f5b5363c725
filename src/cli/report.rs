//! `ferine report`.

use super::Failure;

#[derive(Debug, clap::Args)]
pub struct Args {}

pub fn run(_: &Args) -> Result<(), Failure> {
    Err(Failure::Message("`ferine report` is not implemented".into()))
}
