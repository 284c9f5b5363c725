//! The names, quotes and comments that Newick and NEXUS share.

use std::borrow::Cow;

use nom::bytes::complete::take_till;
use nom::character::complete::char;
use nom::combinator::recognize;
use nom::multi::many1_count;
use nom::sequence::delimited;
use nom::{IResult, Parser};

use super::newick::{Error, Problem};

/// A cursor over a text's tokens. Blanks and comments between tokens are skipped.
pub(super) struct Tokens<'a> {
    whole_length: usize,
    rest: &'a str,
    /// The node to which comments now belong. Without one they are dropped.
    pub(super) commented_node: Option<usize>,
    pub(super) comments: Vec<(usize, &'a str)>,
}

impl<'a> Tokens<'a> {
    pub(super) fn new(text: &'a str) -> Self {
        Self { whole_length: text.len(), rest: text, commented_node: None, comments: Vec::new() }
    }

    pub(super) fn offset(&self) -> usize {
        self.whole_length - self.rest.len()
    }

    pub(super) fn error(&self, problem: Problem) -> Error {
        Error { offset: self.offset(), problem }
    }

    /// The first character of the next token.
    pub(super) fn peek(&mut self) -> Result<Option<char>, Error> {
        self.skip_blanks()?;
        Ok(self.rest.chars().next())
    }

    /// Consumes `symbol` if it comes next.
    pub(super) fn eat(&mut self, symbol: char) -> Result<bool, Error> {
        self.skip_blanks()?;
        Ok(self.rest.strip_prefix(symbol).map(|rest| self.rest = rest).is_some())
    }

    /// Consumes a bare or quoted name if one comes next.
    pub(super) fn name(&mut self) -> Result<Option<Cow<'a, str>>, Error> {
        let Some(mark @ ('\'' | '"')) = self.peek()? else {
            return Ok(self.word().map(Cow::Borrowed));
        };
        let (rest, inside) = quoted(mark, self.rest).map_err(|_| self.error(Problem::UnclosedQuote))?;
        self.rest = rest;
        Ok(Some(match inside.contains(mark) {
            true => Cow::Owned(inside.replace(&String::from_iter([mark, mark]), &mark.to_string())),
            false => Cow::Borrowed(inside),
        }))
    }

    /// Consumes a name in a translation table, where BEAST leaves brackets and colons unquoted.
    pub(super) fn table_name(&mut self) -> Result<Option<Cow<'a, str>>, Error> {
        self.name_until(&[','])
    }

    /// Consumes a quoted name, or a bare one that only a blank or one of `ends` ends.
    pub(super) fn name_until(&mut self, ends: &[char]) -> Result<Option<Cow<'a, str>>, Error> {
        if let Some('\'' | '"') = self.peek()? {
            return self.name();
        }
        let end = self.rest.find(|c: char| c.is_ascii_whitespace() || ends.contains(&c)).unwrap_or(self.rest.len());
        let (name, rest) = self.rest.split_at(end);
        self.rest = rest;
        Ok((!name.is_empty()).then_some(Cow::Borrowed(name)))
    }

    fn word(&mut self) -> Option<&'a str> {
        const ENDS_WORD: [bool; 256] = byte_set(b" \t\n\x0c\r()[],:;");
        let end = self.rest.bytes().position(|byte| ENDS_WORD[usize::from(byte)]).unwrap_or(self.rest.len());
        let (word, rest) = self.rest.split_at(end);
        self.rest = rest;
        (!word.is_empty()).then_some(word)
    }

    pub(super) fn branch_length(&mut self) -> Result<Option<f64>, Error> {
        if !self.eat(':')? {
            return Ok(None);
        }
        self.skip_blanks()?;
        let offset = self.offset();
        let word = self.word().unwrap_or_default();
        match word.parse::<f64>() {
            Ok(length) if length.is_finite() => Ok(Some(length)),
            _ => Err(Error { offset, problem: Problem::BadLength(word.to_owned()) }),
        }
    }

    #[inline]
    pub(super) fn skip_blanks(&mut self) -> Result<(), Error> {
        match self.rest.as_bytes().first() {
            Some(b'[' | ..=b' ') => self.skip_some_blanks(),
            _ => Ok(()),
        }
    }

    fn skip_some_blanks(&mut self) -> Result<(), Error> {
        loop {
            self.rest = self.rest.trim_ascii_start();
            if !self.rest.starts_with('[') {
                return Ok(());
            }
            let length = comment_length(self.rest.as_bytes()).ok_or_else(|| self.error(Problem::UnclosedComment))?;
            self.comments.extend(self.commented_node.map(|node| (node, &self.rest[1..length - 1])));
            self.rest = &self.rest[length..];
        }
    }
}

/// The length of the comment that starts `text`. NEXUS comments nest.
fn comment_length(text: &[u8]) -> Option<usize> {
    let mut depth = 0isize;
    let end = memchr::memchr2_iter(b'[', b']', text).find(|&at| {
        depth += if text[at] == b'[' { 1 } else { -1 };
        depth == 0
    })?;
    Some(end + 1)
}

/// For each byte, whether it is one of `members`.
pub(super) const fn byte_set(mut members: &[u8]) -> [bool; 256] {
    let mut table = [false; 256];
    while let [member, others @ ..] = members {
        table[*member as usize] = true;
        members = others;
    }
    table
}

/// What lies between two `mark`s. A doubled mark reads as two quoted pieces side by side, and stays doubled.
fn quoted(mark: char, text: &str) -> IResult<&str, &str, ()> {
    let piece = delimited(char(mark), take_till(|c| c == mark), char(mark));
    recognize(many1_count(piece)).map(|whole: &str| &whole[1..whole.len() - 1]).parse(text)
}
