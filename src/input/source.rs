//! A file's bytes as text, kept so that messages can quote it.

use std::{borrow::Cow, path::PathBuf};

use encoding_rs::{Encoding, UTF_8};
use quick_xml::{Reader, events::Event};

/// A declaration stands at the very start of a file and is short.
const DECLARATION_LIMIT: usize = 256;

/// The text of an input file, and the name that messages call it by.
#[derive(Clone, Debug)]
pub struct Source {
    /// The file's name, as the user gave it.
    pub name: String,
    /// The decoded text, without a byte order mark.
    pub text: String,
    /// Where the files that it names are: by default, the current folder.
    pub folder: PathBuf,
}

impl Source {
    /// Decodes XML by its byte order mark, else by its declaration, else as UTF-8.
    ///
    /// An undecodable byte becomes U+FFFD: harmless in a comment, and reported by the parser in a value.
    pub fn from_xml_bytes(name: impl Into<String>, bytes: Vec<u8>) -> Self {
        let text = match declared_encoding(&bytes).unwrap_or(UTF_8).decode(&bytes).0 {
            // The usual file is its own text, and can be too large to copy.
            Cow::Borrowed(text) if text.len() == bytes.len() => {
                String::from_utf8(bytes).expect("it was just validated")
            }
            text => text.into_owned(),
        };
        Self { name: name.into(), text, folder: PathBuf::new() }
    }
}

fn declared_encoding(bytes: &[u8]) -> Option<&'static Encoding> {
    let head = String::from_utf8_lossy(&bytes[..bytes.len().min(DECLARATION_LIMIT)]);
    let Ok(Event::Decl(declaration)) = Reader::from_str(&head).read_event() else { return None };
    // A declaration that could be read byte by byte is not in UTF-16, whatever it claims.
    Encoding::for_label(declaration.encoding()?.ok()?.as_bytes()).map(Encoding::output_encoding)
}
