//! One tree that summarises a sample.
