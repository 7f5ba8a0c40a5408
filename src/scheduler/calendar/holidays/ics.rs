//! Days off from an iCalendar file (RFC 5545).

use std::collections::HashSet;

use chrono::{Datelike, NaiveDate, NaiveDateTime, NaiveTime, TimeDelta, Timelike};
use ical::PropertyParser;

use super::{Holiday, HolidayError, List, check_size, tidy, yearly::Yearly};
use crate::{
    clock::Zone,
    text_file::{decode, normalize},
};

/// A yearly event is listed from this year to this many years on.
pub const YEARS_AHEAD: i32 = 5;
/// ical's time on a line grows with the square of its parameters.
const MAX_PARAMETERS: usize = 50;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Imported {
    pub days: Vec<Holiday>,
    /// Events that became no day off. Whoever imports the file should be shown them.
    pub left_out: Vec<LeftOut>,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("\"{name}\" ({date}) {reason}")]
pub struct LeftOut {
    pub name: String,
    pub date: NaiveDate,
    pub reason: Reason,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error, strum::IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub enum Reason {
    #[error("is cancelled")]
    Cancelled,
    #[error("does not run from midnight to midnight")]
    PartOfADay,
    #[error("is marked as an observance, not a public holiday")]
    Observance,
    #[error(
        "repeats by a rule other than a date or a numbered weekday each year; type its days instead"
    )]
    Recurrence,
}

/// Reads the events that last whole days. `zone` places those given in UTC, and `today` bounds
/// yearly ones.
pub fn from_ics(bytes: &[u8], zone: &Zone, today: NaiveDate) -> Result<Imported, HolidayError> {
    check_size(bytes)?;
    let events =
        events(&normalize(&decode(&unfold(bytes))?), zone).ok_or(HolidayError::NotACalendar)?;
    let mut replaced = HashSet::new();
    for event in &events {
        replaced.extend(
            event
                .times("RECURRENCE-ID")?
                .iter()
                .map(|time| (event.get("UID"), time.date())),
        );
    }
    let mut list = List::default();
    let mut left_out = Vec::new();
    for event in &events {
        let name = event.name();
        let start = *event
            .times("DTSTART")?
            .first()
            .ok_or_else(|| event.unreadable("DTSTART"))?;
        match event.spans(start, today)? {
            Err(reason) => left_out.push(LeftOut {
                name,
                date: start.date(),
                reason,
            }),
            Ok((firsts, length)) => {
                let uid = event.get("UID");
                let is_replacement = event.get("RECURRENCE-ID").is_some();
                for first in firsts
                    .into_iter()
                    .filter(|first| is_replacement || !replaced.contains(&(uid, *first)))
                {
                    list.add(first, first + length - TimeDelta::days(1), &name)?;
                }
            }
        }
    }
    Ok(Imported {
        days: list.finish(),
        left_out,
    })
}

/// Joins folded lines. A fold may fall inside a character or after a space, and ical's own
/// unfolding loses both.
fn unfold(bytes: &[u8]) -> Vec<u8> {
    let mut joined = Vec::with_capacity(bytes.len());
    for &byte in bytes {
        if matches!(byte, b' ' | b'\t') && joined.pop_if(|last| *last == b'\n').is_some() {
            joined.pop_if(|last| *last == b'\r');
        } else {
            joined.push(byte);
        }
    }
    joined
}

/// The events' own properties, without those of their alarms. ical's parser of components refuses
/// unknown ones.
fn events<'a>(text: &str, zone: &'a Zone) -> Option<Vec<Event<'a>>> {
    let mut events = Vec::new();
    let mut open: Vec<String> = Vec::new();
    for line in text.lines().map(str::trim).filter(|line| !line.is_empty()) {
        if line.split(':').next()?.matches(';').count() > MAX_PARAMETERS {
            return None;
        }
        let property = PropertyParser::from_reader(line.as_bytes()).next()?.ok()?;
        let name = property.name.to_uppercase();
        let value = property.value.unwrap_or_default();
        match (open.last().map(String::as_str), name.as_str()) {
            (None, _) if !line.eq_ignore_ascii_case("BEGIN:VCALENDAR") => return None,
            (_, "BEGIN") => {
                open.push(value.to_uppercase());
                if value.eq_ignore_ascii_case("VEVENT") {
                    events.push(Event {
                        properties: Vec::new(),
                        zone,
                    });
                }
            }
            (_, "END") => drop(open.pop_if(|component| component.eq_ignore_ascii_case(&value))?),
            (Some("VEVENT"), _) => events.last_mut()?.properties.push((name, value)),
            _ => {}
        }
    }
    (open.is_empty() && !text.trim().is_empty()).then_some(events)
}

struct Event<'a> {
    properties: Vec<(String, String)>,
    zone: &'a Zone,
}

impl Event<'_> {
    fn all(&self, property: &'static str) -> impl Iterator<Item = &str> {
        self.properties
            .iter()
            .filter(move |(name, _)| name == property)
            .map(|(_, value)| value.as_str())
    }

    fn get(&self, property: &'static str) -> Option<&str> {
        self.all(property).next()
    }

    fn name(&self) -> String {
        let unescape = |part: &str| {
            part.replace("\\n", " ")
                .replace("\\N", " ")
                .replace("\\,", ",")
                .replace("\\;", ";")
        };
        tidy(
            &self
                .get("SUMMARY")
                .unwrap_or_default()
                .split("\\\\")
                .map(unescape)
                .collect::<Vec<_>>()
                .join("\\"),
        )
    }

    fn unreadable(&self, property: &'static str) -> HolidayError {
        HolidayError::Event {
            name: self.name(),
            property,
        }
    }

    fn times(&self, property: &'static str) -> Result<Vec<NaiveDateTime>, HolidayError> {
        let values = self.all(property).flat_map(|list| list.split(','));
        values
            .map(|value| self.wall(value).ok_or_else(|| self.unreadable(property)))
            .collect()
    }

    /// A time in a named zone keeps its wall clock: a holiday is on its date wherever it is read.
    fn wall(&self, value: &str) -> Option<NaiveDateTime> {
        let time = |text| NaiveDateTime::parse_from_str(text, "%Y%m%dT%H%M%S").ok();
        let wall = match (value.len(), value.strip_suffix('Z')) {
            (8, _) => NaiveDate::parse_from_str(value, "%Y%m%d").ok()?.into(),
            (15, _) => time(value)?,
            (16, Some(utc)) => self.zone.local(time(utc)?.and_utc().into()).naive_local(),
            _ => return None,
        };
        // Outlook starts some yearly events in 1601.
        (1600..=9999).contains(&wall.year()).then_some(wall)
    }

    /// The first day of each occurrence and the length of one, or why the event is no day off.
    fn spans(
        &self,
        start: NaiveDateTime,
        today: NaiveDate,
    ) -> Result<Result<(Vec<NaiveDate>, TimeDelta), Reason>, HolidayError> {
        if self
            .get("STATUS")
            .is_some_and(|status| status.eq_ignore_ascii_case("CANCELLED"))
        {
            return Ok(Err(Reason::Cancelled));
        }
        // Google's holiday calendars mix working days, such as Parents' Day, in with the days off.
        if matches!(
            self.get("DESCRIPTION")
                .and_then(|text| text.split("\\n").next()),
            Some("Observance" | "기념일")
        ) {
            return Ok(Err(Reason::Observance));
        }
        let Some(length) = self.whole_days(start)? else {
            return Ok(Err(Reason::PartOfADay));
        };
        let Some(mut firsts) = self.recurrences(start.date(), today, length) else {
            return Ok(Err(Reason::Recurrence));
        };
        firsts.extend(self.times("RDATE")?.iter().map(NaiveDateTime::date));
        let excluded: HashSet<_> = self
            .times("EXDATE")?
            .iter()
            .map(NaiveDateTime::date)
            .collect();
        firsts.retain(|first| !excluded.contains(first));
        Ok(Ok((firsts, length)))
    }

    fn whole_days(&self, start: NaiveDateTime) -> Result<Option<TimeDelta>, HolidayError> {
        let length = match (self.times("DTEND")?.first(), self.get("DURATION")) {
            // Some programs end a day at 23:59.
            (Some(end), _) if (end.hour(), end.minute()) == (23, 59) => {
                end.date() - start.date() + TimeDelta::days(1)
            }
            (Some(end), _) => *end - start,
            (None, Some(text)) => duration(text).ok_or_else(|| self.unreadable("DURATION"))?,
            (None, None) => TimeDelta::zero(),
        };
        if length < TimeDelta::zero() {
            return Err(self.unreadable("DTEND"));
        }
        if self
            .get("DTSTART")
            .is_some_and(|start| !start.contains('T'))
        {
            return Ok(Some(TimeDelta::days(length.num_days().max(1))));
        }
        let is_whole = length.num_days() > 0 && length == TimeDelta::days(length.num_days());
        Ok((is_whole && start.time() == NaiveTime::MIN).then_some(length))
    }

    fn recurrences(
        &self,
        start: NaiveDate,
        today: NaiveDate,
        length: TimeDelta,
    ) -> Option<Vec<NaiveDate>> {
        match self.all("RRULE").collect::<Vec<_>>()[..] {
            _ if self.get("EXRULE").is_some() => None,
            [] => Some(vec![start]),
            [rule] => {
                let rule = Yearly::parse(rule, start, |until| Some(self.wall(until)?.date()))?;
                let is_current = |first: &NaiveDate| {
                    (*first + length - TimeDelta::days(1)).year() >= today.year()
                };
                Some(
                    rule.dates(today.year() + YEARS_AHEAD)
                        .filter(is_current)
                        .collect(),
                )
            }
            _ => None,
        }
    }
}

/// A duration such as `P3D`, `P1W` or `PT24H`.
fn duration(text: &str) -> Option<TimeDelta> {
    let span: jiff::Span = text.parse().ok()?;
    let duration = span
        .to_duration(jiff::SpanRelativeTo::days_are_24_hours())
        .ok()?;
    TimeDelta::try_seconds(duration.as_secs())
}
