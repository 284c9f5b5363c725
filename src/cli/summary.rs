//! `ferine summary`.

use super::Failure;

#[derive(Debug, clap::Args)]
pub struct Args {}

pub fn run(_: &Args) -> Result<(), Failure> {
    Err(Failure::Message("`ferine summary` is not implemented".into()))
}
