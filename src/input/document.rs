//! XML as a tree of elements that know their positions. It knows no dialect.

use std::borrow::Cow;

use quick_xml::{
    Reader, XmlVersion,
    escape::resolve_predefined_entity,
    events::{BytesRef, BytesStart, Event},
};

use super::{Problem, Span, limits::MAX_DEPTH};

/// A parsed XML file.
#[derive(Debug)]
pub struct Document<'s> {
    /// The text of the comments before the root, where BEAUti names its version.
    pub header: &'s str,
    /// The outermost element.
    pub root: Element<'s>,
}

/// An element with all that it holds, apart from comments.
#[derive(Debug)]
pub struct Element<'s> {
    /// The tag's name.
    pub name: &'s str,
    /// Where the name stands in the opening tag.
    pub span: Span,
    /// From the start of the opening tag to the end of the closing one.
    pub extent: Span,
    /// Its attributes, in the order written.
    pub attributes: Vec<Attribute<'s>>,
    /// The elements inside it.
    pub children: Vec<Element<'s>>,
    /// The runs of text directly inside it, other than blank ones.
    pub text: Vec<Text<'s>>,
}

/// A `name="value"` pair.
#[derive(Debug)]
pub struct Attribute<'s> {
    /// The attribute's name.
    pub name: &'s str,
    /// Its value, with entities resolved.
    pub value: String,
    /// From the name to the closing quote.
    pub span: Span,
}

/// A run of text, or one resolved entity.
#[derive(Debug)]
pub struct Text<'s> {
    /// The characters, borrowed from the file where possible because alignments are large.
    pub content: Cow<'s, str>,
    /// Where the run starts.
    pub start: usize,
}

impl<'s> Element<'s> {
    /// The attribute of this name.
    pub fn attribute(&self, name: &str) -> Option<&Attribute<'s>> {
        self.attributes.iter().find(|attribute| attribute.name == name)
    }

    /// Its runs of text, joined.
    pub fn content(&self) -> String {
        self.text.iter().map(|run| &*run.content).collect()
    }
}

impl<'s> Document<'s> {
    /// Parses `text`, stopping at the first place where it is not well-formed XML.
    pub fn parse(text: &'s str) -> Result<Self, Problem> {
        // Decoding leaves a second byte order mark, which the parser would skip without counting it.
        let skipped = text.len() - text.trim_start_matches('\u{feff}').len();
        let mut reader = Reader::from_str(&text[skipped..]);
        reader.config_mut().expand_empty_elements = true;
        let mut open: Vec<Element<'s>> = Vec::new();
        let mut root = None;
        let mut after_entity = false;
        loop {
            let start = skipped + reader.buffer_position() as usize;
            let event = reader.read_event().map_err(|error| {
                let at = skipped + reader.error_position() as usize;
                let problem = Problem::error(at..at + 1, format!("the file is not well-formed XML: {error}"));
                match error {
                    quick_xml::Error::Syntax(_) => problem.with_help("the file may have been cut off"),
                    _ => problem,
                }
            })?;
            let end = skipped + reader.buffer_position() as usize;
            let is_entity = matches!(event, Event::GeneralRef(_));
            match event {
                Event::Start(tag) => {
                    let element = opened(text, start, &tag)?;
                    if root.is_some() {
                        return Err(Problem::error(element.span, "an element follows the end of the document"));
                    }
                    if open.len() == MAX_DEPTH {
                        let message = format!("elements are nested more than {MAX_DEPTH} deep");
                        return Err(Problem::error(element.span, message));
                    }
                    open.push(element);
                }
                Event::End(_) => {
                    let closed = open.pop().map(|element| Element { extent: element.extent.start..end, ..element });
                    match open.last_mut() {
                        Some(parent) => parent.children.extend(closed),
                        None => root = closed,
                    }
                }
                Event::Text(_) if !after_entity && text[start..end].trim_start().is_empty() => {}
                Event::Text(_) => add_text(&mut open, text[start..end].into(), start)?,
                Event::CData(data) => add_text(&mut open, data.into_inner(), start + "<![CDATA[".len())?,
                Event::GeneralRef(entity) => add_text(&mut open, resolved(&entity, start..end)?, start)?,
                Event::Eof => break,
                _ => {}
            }
            after_entity = is_entity;
        }
        if let Some(element) = open.last() {
            let end = text.trim_end().len();
            return Err(Problem::error(end - 1..end, format!("the file ends before <{}> is closed", element.name))
                .with_help("the file may have been cut off"));
        }
        let root = root.ok_or_else(|| Problem::error(0..0, "the file holds no XML element"))?;
        Ok(Self { header: &text[..root.span.start], root })
    }
}

/// The element whose opening `tag` starts at byte `start`.
fn opened<'s>(text: &'s str, start: usize, tag: &BytesStart) -> Result<Element<'s>, Problem> {
    let span = start + 1..start + 1 + tag.name().0.len();
    let name = &text[span.clone()];
    let malformed = |error: &dyn std::error::Error| {
        Problem::error(span.clone(), format!("<{name}> has a malformed attribute: {error}"))
    };
    // The parser lends slices of the text itself, so their addresses give their positions.
    let offset = |part: &str| part.as_ptr().addr() - text.as_ptr().addr();
    let mut attributes = Vec::new();
    for attribute in tag.attributes() {
        let attribute = attribute.map_err(|error| malformed(&error))?;
        let name_start = offset(attribute.key.0);
        let span = name_start..offset(&attribute.value) + attribute.value.len() + 1;
        let value = attribute.normalized_value(XmlVersion::Implicit1_0).map_err(|_| unknown_entity(span.clone()))?;
        if value.contains(char::REPLACEMENT_CHARACTER) {
            return Err(Problem::error(span, "this value has bytes that are not valid in the file's encoding")
                .with_help(r#"save the file as UTF-8, or start it with <?xml version="1.0" encoding="ISO-8859-1"?>"#));
        }
        let name = &text[name_start..name_start + attribute.key.0.len()];
        attributes.push(Attribute { name, value: value.into_owned(), span });
    }
    Ok(Element { name, span, extent: start..start, attributes, children: Vec::new(), text: Vec::new() })
}

fn add_text<'s>(open: &mut [Element<'s>], content: Cow<'s, str>, start: usize) -> Result<(), Problem> {
    let Some(parent) = open.last_mut() else {
        let at = start + content.len() - content.trim_start().len();
        let problem = Problem::error(at..at + 1, "text stands outside every element, so this is not an XML file");
        return Err(match content.contains('\0') {
            true => problem.with_help("it may be compressed, or UTF-16 without a byte order mark"),
            false => problem,
        });
    };
    parent.text.push(Text { content, start });
    Ok(())
}

fn resolved(entity: &BytesRef, span: Span) -> Result<Cow<'static, str>, Problem> {
    match entity.resolve_char_ref() {
        Ok(Some(character)) => Ok(character.to_string().into()),
        _ => resolve_predefined_entity(entity).map(Cow::Borrowed).ok_or_else(|| unknown_entity(span)),
    }
}

fn unknown_entity(span: Span) -> Problem {
    Problem::error(span, "an `&` here starts no known entity")
        .with_help("write it as `&amp;`; entities declared in a DOCTYPE are not supported")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn positions_point_at_names_and_text() {
        let text = "<!-- é --><a>\r\n<b  x = 'p &amp; q' y=\"\"/>AC&#71;<![CDATA[T]]></a>";
        let root = Document::parse(text).unwrap().root;
        let child = &root.children[0];
        assert_eq!(&text[child.span.clone()], "b");
        assert_eq!(&text[child.extent.clone()], "<b  x = 'p &amp; q' y=\"\"/>");
        assert_eq!(root.extent, "<!-- é -->".len()..text.len());
        assert_eq!(&text[child.attributes[0].span.clone()], "x = 'p &amp; q'");
        assert_eq!(&text[child.attributes[1].span.clone()], "y=\"\"");
        assert_eq!(child.attributes[0].value, "p & q");
        assert_eq!(root.content(), "ACGT");
        assert_eq!(&text[root.text[2].start..][..1], "T");
    }

    #[test]
    fn byte_order_marks_count_in_positions() {
        for marks in 1..3 {
            let text = "\u{feff}".repeat(marks) + "<a>é</a>";
            let root = Document::parse(&text).unwrap().root;
            assert_eq!((root.name, root.content(), root.extent), ("a", "é".into(), 3 * marks..text.len()));
        }
    }

    #[test]
    fn every_cut_is_an_error() {
        let text = "<?xml version='1.0'?><a><!-- é --><b x='1'>AC&amp;</b></a>";
        for (end, _) in text.char_indices() {
            assert!(Document::parse(&text[..end]).is_err(), "{}", &text[..end]);
        }
    }

    #[test]
    fn malformed_documents_are_named() {
        let deep = "<a>".repeat(100_000);
        for (text, cause) in [
            ("<a/><b/>", "follows the end"),
            ("<a x='1' x='2'/>", "duplicated"),
            (&deep, "nested"),
            ("<a x='p&q'/>", "`&`"),
            ("<a>[&R](b,c);</a>", "`&`"),
        ] {
            assert!(Document::parse(text).unwrap_err().message.contains(cause), "{cause}");
        }
    }
}
