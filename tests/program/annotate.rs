//! `ferine annotate`.
