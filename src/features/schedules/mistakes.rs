//! The calendar's errors as refusals, which people get in their own language.

use crate::{
    clock::{TimeError, UnknownZone},
    error::Error,
    i18n::Text,
    refusal,
    scheduler::calendar::{CronError, Doubt, holidays::HolidayError},
    text,
};

pub fn bad_cron(error: CronError) -> Error {
    match error {
        CronError::FieldCount { found } => refusal!("cron-field-count", found = found),
        CronError::Field { field, value } => {
            refusal!(
                "cron-field",
                field = <&str>::from(field),
                value = value,
                allowed = field.allowed()
            )
        }
        CronError::NeverFires { expression } => refusal!("cron-never-fires", value = expression),
        CronError::TooLong { limit } => refusal!("cron-too-long", most = limit),
        CronError::Doubtful(Doubt::SteppedDays { value }) => {
            refusal!("cron-stepped-days", value = value)
        }
        CronError::Doubtful(Doubt::LongStep { value, .. }) => {
            refusal!("cron-long-step", value = value)
        }
        CronError::Doubtful(Doubt::EndsOnSunday { value }) => {
            refusal!("cron-ends-on-sunday", value = value)
        }
        CronError::Doubtful(Doubt::Foreign { field, value }) => {
            bad_cron(CronError::Field { field, value })
        }
    }
}

pub fn bad_zone(error: UnknownZone) -> Error {
    refusal!("setting-bad-zone", value = error.name)
}

pub fn bad_time(error: TimeError) -> Error {
    Error::Refused {
        text: time_problem(error),
        field: None,
    }
}

fn time_problem(error: TimeError) -> Text {
    match error {
        TimeError::NotADate { text } => text!("schedule-not-a-date", value = text),
        TimeError::NoSuchDay { text } => text!("schedule-no-such-day", value = text),
        TimeError::Ambiguous { text } => text!("schedule-ambiguous-date", value = text),
        TimeError::NotATime { text } => text!("schedule-not-a-time", value = text),
    }
}

pub fn bad_days_off(error: HolidayError) -> Error {
    match error {
        HolidayError::TooLarge { limit } => refusal!("days-off-too-large", most = limit >> 20),
        HolidayError::TooManyDays { limit } => refusal!("days-off-too-many", most = limit),
        HolidayError::Date { line, reason } => {
            refusal!(
                "days-off-bad-line",
                line = line,
                reason = time_problem(reason)
            )
        }
        HolidayError::SeveralDates { line } => refusal!("days-off-several-dates", line = line),
        HolidayError::Range { first, last, limit } => {
            refusal!(
                "days-off-bad-range",
                first = first.to_string(),
                last = last.to_string(),
                most = limit
            )
        }
        HolidayError::NotText(error) => refusal!("days-off-not-text", line = error.line),
        HolidayError::NotACalendar => refusal!("days-off-not-a-calendar"),
        HolidayError::Event { name, property } => {
            refusal!("days-off-bad-event", name = name, property = property)
        }
    }
}
