//! The length of a catch-up window, spelled like `15m`.

use chrono::TimeDelta;

use crate::{clock::spelling::excerpt, error::Result, i18n::Text, refusal, text};

/// Long enough for another pod to take over, and for a restart.
const SHORTEST: TimeDelta = TimeDelta::minutes(1);
const LONGEST: TimeDelta = TimeDelta::days(7);
const UNITS: [(char, i64); 4] = [('d', 86_400), ('h', 3600), ('m', 60), ('s', 1)];

pub fn read(typed: &str) -> Result<TimeDelta> {
    let span = UNITS.iter().find_map(|(unit, seconds)| {
        let count: u32 = typed.trim().strip_suffix(*unit)?.trim_end().parse().ok()?;
        TimeDelta::try_seconds(i64::from(count) * seconds)
    });
    span.filter(|span| (SHORTEST..=LONGEST).contains(span))
        .ok_or_else(|| refusal!("schedule-bad-catch-up", value = excerpt(typed)))
}

pub fn spell(span: TimeDelta) -> String {
    let (count, unit) = in_largest_unit(span);
    format!("{count}{unit}")
}

pub fn in_words(span: TimeDelta) -> Text {
    let (count, unit) = in_largest_unit(span);
    text!("schedule-span", count = count, unit = unit.to_string())
}

fn in_largest_unit(span: TimeDelta) -> (i64, char) {
    let total = span.num_seconds();
    UNITS
        .iter()
        .find(|(_, seconds)| total % seconds == 0)
        .map_or((total, 's'), |(unit, seconds)| (total / seconds, *unit))
}
