//! Dates, instants and durations as text. All are in UTC, from year 1 to year 9999.

use std::ops::RangeInclusive;

use jiff::SignedDuration;
use jiff::civil::{Date, DateTime, Time, date};
use jiff::fmt::temporal::Pieces;

pub const MICROS_PER_DAY: i64 = 86_400_000_000;
/// In days from 1970-01-01.
pub const DATES: RangeInclusive<i64> = -719_162..=2_932_896;
/// In microseconds from the start of 1970.
pub const INSTANTS: RangeInclusive<i64> = *DATES.start() * MICROS_PER_DAY..=(*DATES.end() + 1) * MICROS_PER_DAY - 1;
/// The library's constructors of durations, largest first, with their lengths in microseconds.
pub const UNITS: [(&str, i64); 6] = [
    ("days", MICROS_PER_DAY),
    ("hours", 3_600_000_000),
    ("minutes", 60_000_000),
    ("seconds", 1_000_000),
    ("milliseconds", 1_000),
    ("microseconds", 1),
];

const EPOCH: DateTime = date(1970, 1, 1).at(0, 0, 0, 0);

/// Reads `2027-01-31`.
pub fn parse_date(text: &str) -> Option<i64> {
    let date: Date = text.parse().ok().filter(|_| text.len() == 10 && text.as_bytes()[4] == b'-')?;
    Some(EPOCH.date().duration_until(date).as_hours() / 24).filter(|day| DATES.contains(day))
}

/// Reads `2027-01-31T09:00:00Z`, or the same with an offset.
pub fn parse_instant(text: &str) -> Option<i64> {
    let pieces = Pieces::parse(text).ok()?;
    let local = pieces.date().to_datetime(pieces.time().unwrap_or(Time::midnight()));
    let since = EPOCH.duration_until(local) - SignedDuration::from(pieces.to_numeric_offset()?);
    let micros = i64::try_from(since.as_micros()).ok()?;
    (since.subsec_nanos() % 1000 == 0 && INSTANTS.contains(&micros)).then_some(micros)
}

/// The same, in RFC 3339's form alone, which emitted code can read too.
pub fn parse_plain_instant(text: &str) -> Option<i64> {
    const FORM: &str =
        r"\d{4}-\d\d-\d\d[Tt ]([01]\d|2[0-3])(:[0-5]\d){2}(\.\d{1,6}0{0,3})?([Zz]|[+-]([01]\d|2[0-3]):[0-5]\d)";
    parse_instant(text).filter(|_| crate::pattern::matches(text, FORM).is_ok_and(|fits| fits))
}

/// Reads ISO 8601, such as `PT1H30M`.
pub fn parse_duration(text: &str) -> Option<i64> {
    text.parse::<SignedDuration>().ok()?.as_micros().try_into().ok()
}

pub fn show_date(day: i64) -> String {
    (EPOCH + SignedDuration::from_hours(day * 24)).date().to_string()
}

pub fn show_instant(micros: i64) -> String {
    format!("{}Z", EPOCH + SignedDuration::from_micros(micros))
}

pub fn show_duration(micros: i64) -> String {
    SignedDuration::from_micros(micros).to_string()
}
