//! Sampling dates, and the heights that they give to tips.

use jiff::civil;

const DAYS_IN_YEAR: f64 = 365.25;
const EPOCH: civil::Date = civil::Date::constant(1970, 1, 1);

/// The unit that a date counts in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TimeUnit {
    /// 365.25 days.
    Years,
    /// A twelfth of a year.
    Months,
    /// Calendar days.
    Days,
}

impl TimeUnit {
    fn in_days(self) -> f64 {
        match self {
            Self::Years => DAYS_IN_YEAR,
            Self::Months => DAYS_IN_YEAR / 12.0,
            Self::Days => 1.0,
        }
    }

    /// The time from 1 January 1970 to `day`, in this unit.
    pub fn since_epoch(self, day: civil::Date) -> f64 {
        day.duration_since(EPOCH).as_hours() as f64 / 24.0 / self.in_days()
    }
}

/// A point in time, as a distance before or after an origin.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Date {
    /// The distance from the origin.
    pub value: f64,
    /// The unit of `value` and `origin`.
    pub unit: TimeUnit,
    /// Whether `value` is an age, which grows into the past.
    pub backwards: bool,
    /// Where `value` is zero, on an axis that all dates share and that runs forwards.
    pub origin: f64,
    /// Whether that axis starts in 1970, because the date or its origin was written as a day.
    pub is_calendar: bool,
}

impl Date {
    /// The position on the shared axis, in the date's own unit.
    pub fn time(&self) -> f64 {
        if self.backwards { self.origin - self.value } else { self.origin + self.value }
    }

    /// The year or other number that a reader would call it, if it has one that counts forwards in its unit.
    pub fn number(&self) -> Option<f64> {
        match self.is_calendar {
            true => (self.unit == TimeUnit::Years).then(|| f64::from(EPOCH.year()) + self.time()),
            false => (!self.backwards).then_some(self.value),
        }
    }

    /// Whether this date is later than `other`.
    pub fn is_after(&self, other: &Self) -> bool {
        self.height_below(other) < 0.0
    }

    /// How long before `latest` this date is, in `latest`'s unit.
    pub fn height_below(&self, latest: &Self) -> f64 {
        latest.time() - self.time() * (self.unit.in_days() / latest.unit.in_days())
    }
}

/// The start of a day, as a decimal year.
pub(crate) fn decimal_year(day: civil::Date) -> f64 {
    f64::from(day.year()) + f64::from(day.day_of_year() - 1) / f64::from(day.days_in_year())
}

/// Reads `31/12/1999` or `1999-12-31`. The year needs all four digits, since no century is guessed.
pub fn parse_day(text: &str) -> Option<civil::Date> {
    let text = text.trim();
    let (format, year) = match text.rsplit_once('/') {
        Some((_, year)) => ("%d/%m/%Y", year),
        None => ("%Y-%m-%d", text.split_once('-')?.0),
    };
    civil::Date::strptime(format, text).ok().filter(|_| year.len() == 4)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn date(value: f64, unit: TimeUnit, backwards: bool) -> Date {
        Date { value, unit, backwards, origin: 0.0, is_calendar: false }
    }

    #[test]
    fn heights_follow_direction_and_unit() {
        let years = |value, backwards| date(value, TimeUnit::Years, backwards);
        assert_eq!(years(1956.0, false).height_below(&years(1994.0, false)), 38.0);
        assert_eq!(years(40.0, true).height_below(&years(2.0, true)), 38.0);
        assert_eq!(date(18.0, TimeUnit::Months, true).height_below(&years(0.0, true)), 1.5);
        assert!(years(2.0, true).is_after(&years(40.0, true)));
    }

    #[test]
    fn calendar_days_are_exact_or_refused() {
        assert_eq!(parse_day("1/2/1970").map(|day| TimeUnit::Days.since_epoch(day)), Some(31.0));
        assert_eq!(parse_day("1974-01-01").map(|day| TimeUnit::Years.since_epoch(day)), Some(4.0));
        for text in ["12/31/1999", "1/2/99", "30/02/2001", "1982,5"] {
            assert_eq!(parse_day(text), None, "{text}");
        }
    }
}
