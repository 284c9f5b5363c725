//! One date, as people write it.

use jiff::civil::Date;

const MONTHS: &str = "january february march april may june july august september october november december";

/// The years that a bare number is taken for without being asked.
const USUAL_YEARS: std::ops::Range<f64> = 1700.0..2100.0;

/// What a date's text says on its own.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Spelling {
    /// A whole number.
    Whole(f64),
    /// A number with a fraction.
    Decimal(f64),
    /// `12,500` or `12.500`, if its mark is for decimals and not for thousands.
    Marked(f64),
    /// A year whose month is marked as unknown.
    Year(i16),
    /// A month, by its first day.
    Month(Date),
    /// A day.
    Day(Date),
    /// `03/04/2019`, read with the day first and with the month first. At least one of them exists.
    Either([Option<Date>; 2]),
}

impl Spelling {
    pub(super) fn of(text: &str) -> Option<Self> {
        let text = text.trim().replace(['\u{2010}', '\u{2011}', '\u{2013}', '\u{2212}'], "-").to_lowercase();
        // A time of day follows a space or a `T`.
        let day = text.split_once(':').and_then(|(head, _)| head.rsplit_once([' ', 't'])).map(|(day, _)| day);
        match day {
            Some(day) => calendar(day),
            None if text.len() == 8 && text.bytes().all(|byte| byte.is_ascii_digit()) => {
                calendar(&text).filter(|date| date.is_usual()).or_else(|| number(&text))
            }
            None => number(&text).or_else(|| calendar(&text)),
        }
    }

    /// The number, or the year.
    pub(super) fn year(self) -> f64 {
        match self {
            Self::Whole(number) | Self::Decimal(number) | Self::Marked(number) => number,
            Self::Year(year) => year.into(),
            Self::Month(day) | Self::Day(day) => day.year().into(),
            Self::Either([first, second]) => first.or(second).map_or(0, Date::year).into(),
        }
    }

    pub(super) fn is_number(self) -> bool {
        matches!(self, Self::Whole(_) | Self::Decimal(_) | Self::Marked(_))
    }

    /// Whether this would be taken for a date wherever it stood.
    pub(super) fn is_usual(self) -> bool {
        USUAL_YEARS.contains(&self.year())
    }

    /// 1 for a year, 2 for a month, and 3 for anything finer.
    pub(super) fn precision(self) -> usize {
        match self {
            Self::Whole(_) | Self::Year(_) => 1,
            Self::Month(_) => 2,
            _ => 3,
        }
    }
}

fn number(text: &str) -> Option<Spelling> {
    let parse = |text: &str| text.parse().ok().filter(|number: &f64| number.is_finite());
    let grouped = |whole: &str, mark: char| {
        let (first, rest) = whole.trim_start_matches('-').split_once(mark)?;
        let regular = (1..=3).contains(&first.len()) && rest.split(mark).all(|group| group.len() == 3);
        (regular && !first.starts_with('0')).then(|| whole.replace(mark, ""))
    };
    if let Some(number) = parse(&text.replace(',', ".")) {
        return Some(match ['.', ','].into_iter().find(|&mark| text.contains(mark)) {
            Some(mark) if grouped(text, mark).is_some() && !text.contains('e') => Spelling::Marked(number),
            Some(_) => Spelling::Decimal(number),
            None if number.fract() != 0.0 => Spelling::Decimal(number),
            None => Spelling::Whole(number),
        });
    }
    let ungrouped =
        |whole| [',', '.', ' ', '\u{a0}', '\u{202f}', '\''].into_iter().find_map(|mark| grouped(whole, mark));
    let decimal = || {
        let (whole, fraction) = text.rsplit_once(['.', ','])?;
        parse(&format!("{}.{fraction}", ungrouped(whole)?)).map(Spelling::Decimal)
    };
    ungrouped(text).and_then(|whole| parse(&whole)).map(Spelling::Whole).or_else(decimal)
}

/// A piece of a calendar date.
#[derive(Clone, Copy)]
enum Part {
    Year(i16),
    Number(i8),
    Month(i8),
    Unknown,
}

fn calendar(text: &str) -> Option<Spelling> {
    use Part::{Month, Number, Unknown, Year};
    let day = |year, month, day| Date::new(year, month, day).ok();
    match parts(text)?[..] {
        [Year(year), Unknown] | [Year(year), Unknown, Unknown] | [Unknown, Unknown, Year(year)] => {
            Some(Spelling::Year(year))
        }
        [Year(year), Number(month) | Month(month)]
        | [Year(year), Number(month) | Month(month), Unknown]
        | [Number(month) | Month(month), Year(year)]
        | [Unknown, Number(month) | Month(month), Year(year)] => day(year, month, 1).map(Spelling::Month),
        [Year(year), Number(month) | Month(month), Number(number)]
        | [Number(number), Month(month), Year(year)]
        | [Month(month), Number(number), Year(year)] => day(year, month, number).map(Spelling::Day),
        [Number(first), Number(second), Year(year)] => {
            let readings = [day(year, second, first), day(year, first, second)];
            (readings != [None; 2]).then_some(Spelling::Either(readings))
        }
        _ => None,
    }
}

fn parts(text: &str) -> Option<Vec<Part>> {
    let mut parts = Vec::new();
    let small =
        |digits: &str| digits.parse().ok().map(|number| if number == 0 { Part::Unknown } else { Part::Number(number) });
    for word in text.split(['-', '/', '.', '_', ',', ' ']) {
        for run in word.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit()) {
            let run = str::from_utf8(run).ok()?;
            match (run.as_bytes()[0].is_ascii_digit(), run.len()) {
                (true, 1 | 2) => parts.push(small(run)?),
                (true, 4) => parts.push(Part::Year(run.parse().ok()?)),
                (true, 8) => parts.extend([Part::Year(run[..4].parse().ok()?), small(&run[4..6])?, small(&run[6..])?]),
                _ if ["xx", "??"].contains(&run) => parts.push(Part::Unknown),
                _ if ["st", "nd", "rd", "th"].contains(&run) && run != word => {}
                (false, 3..) => {
                    parts.push(Part::Month(MONTHS.split(' ').position(|name| name.starts_with(run))? as i8 + 1));
                }
                _ => return None,
            }
        }
    }
    Some(parts)
}

#[cfg(test)]
mod tests {
    use jiff::civil::date;

    use super::{Spelling::*, *};

    #[test]
    fn usual_spellings_agree() {
        let days = "2019-03-05|2019/3/5|2019.03.05|20190305|05-Mar-2019|5MAR2019|March 5th, 2019|2019-03-05T10:00:00Z";
        let cases = [
            (days, Day(date(2019, 3, 5))),
            ("2019-03|2019-03-XX|2019-03-00|Mar-2019|03/2019", Month(date(2019, 3, 1))),
            ("2019-XX-XX|2019-00-00", Year(2019)),
            ("2019.25|2019,25|2,019.25|2.019,25|2 019,25", Decimal(2019.25)),
            ("1250000|1,250,000|1 250 000", Whole(1_250_000.0)),
            ("12,500|12.500", Marked(12.5)),
            ("13/04/2019|13.4.2019 0:00", Either([Some(date(2019, 4, 13)), None])),
        ];
        for (texts, expected) in cases {
            for text in texts.split('|') {
                assert_eq!(Spelling::of(text), Some(expected), "{text}");
            }
        }
    }

    #[test]
    fn doubtful_text_is_no_date() {
        for text in
            ["", "?", "NaN", "inf", "2019-02-30", "2019-13", "1/2/99", "Mar-19", "2018/2019", "2019-XX-05", "é1"]
        {
            assert_eq!(Spelling::of(text), None, "{text}");
        }
    }
}
