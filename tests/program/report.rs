//! `ferine report`.
