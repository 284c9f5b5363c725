//! `ferine summary`.
