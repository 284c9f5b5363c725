//! `ferine combine`.
