//! Cron expressions.

use std::{fmt, str::FromStr, sync::Arc};

use chrono::{NaiveDate, NaiveDateTime};
use croner::parser::{CronParser, FixedTimeRule};

use super::doubt::{self, Doubt};
use crate::clock::{Time, Zone, civil, spelling::excerpt};

/// The longest expression, in bytes. Listing every second, minute, hour and day takes about half of
/// it.
pub const MAX_CRON_BYTES: usize = 1000;

/// An expression that fires: five fields, six with the seconds first, or a name such as `@daily`.
#[derive(Clone)]
pub struct Cron {
    expression: String,
    pub(super) rule: Arc<croner::Cron>,
    /// It follows the clocks when they change, rather than fire at fixed times.
    pub(super) is_interval: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum CronError {
    #[error(
        "a cron expression has 5 fields (minute, hour, day, month, weekday) or 6 with seconds first, not {found}"
    )]
    FieldCount { found: usize },
    #[error("the {field} field cannot be \"{value}\": it takes {}, as *, a list, a range or a step like */2", field.allowed())]
    Field { field: CronField, value: String },
    #[error("\"{expression}\" never fires: no such day occurs in that month")]
    NeverFires { expression: String },
    #[error("a cron expression is at most {limit} bytes long")]
    TooLong { limit: usize },
    #[error(transparent)]
    Doubtful(Doubt),
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::IntoStaticStr, strum::VariantArray,
)]
#[strum(serialize_all = "kebab-case")]
pub enum CronField {
    Second,
    Minute,
    Hour,
    DayOfMonth,
    Month,
    DayOfWeek,
}

impl CronField {
    /// The values that the field takes, in no particular language.
    pub fn allowed(self) -> &'static str {
        match self {
            Self::Second | Self::Minute => "0-59",
            Self::Hour => "0-23",
            Self::DayOfMonth => "1-31, L",
            Self::Month => "1-12, JAN-DEC",
            Self::DayOfWeek => "0-7, SUN-SAT, MON#1, FRI#L",
        }
    }
}

impl Cron {
    /// The first matching wall-clock time after `wall`, whatever any zone makes of it.
    pub(super) fn wall_after(&self, wall: NaiveDateTime) -> Option<NaiveDateTime> {
        let next = self.rule.find_next_occurrence(&civil(wall)?, false).ok()?;
        let [month, day, hour, minute, second] = [
            next.month(),
            next.day(),
            next.hour(),
            next.minute(),
            next.second(),
        ]
        .map(|part| part as u32);
        NaiveDate::from_ymd_opt(next.year().into(), month, day)?.and_hms_opt(hour, minute, second)
    }

    /// The first occurrence later than `after`, and the wall-clock time that it stands for.
    ///
    /// A fixed time fires once on a day when the clocks skip or repeat it. An interval follows the
    /// clocks.
    pub(super) fn after(&self, after: Time, zone: &Zone) -> Option<(Time, NaiveDateTime)> {
        if self.is_interval {
            let next = self
                .rule
                .find_next_occurrence(&zone.zoned(after), false)
                .ok()?;
            let at = Time::from_timestamp(next.timestamp().as_second(), 0)?;
            return Some((at, zone.local(at).naive_local()));
        }
        // croner drops a weekly time whose gap ends on the next day, as Saturday 23:30 does in
        // Nuuk.
        std::iter::successors(self.wall_after(zone.local(after).naive_local()), |wall| {
            self.wall_after(*wall)
        })
        .map(|wall| (zone.at(wall), wall))
        .find(|(at, _)| *at > after)
    }

    /// Also reads the forms that are refused as input, so that a schedule which has one keeps
    /// running.
    pub fn stored(text: &str) -> Result<Self, CronError> {
        if text.len() > MAX_CRON_BYTES {
            return Err(CronError::TooLong {
                limit: MAX_CRON_BYTES,
            });
        }
        let fields: Vec<_> = text.split_whitespace().collect();
        let expression = fields.join(" ");
        let rule = parse(&expression)
            .filter(|_| fields.len() <= 6)
            .ok_or_else(|| blame(&fields))?;
        let cron = Self {
            expression,
            is_interval: is_interval(&rule),
            rule: Arc::new(rule),
        };
        // croner searches until its last year. Dates and weekdays repeat after 28, so the search
        // starts close to it.
        let start = NaiveDate::from_yo_opt(croner::YEAR_UPPER_LIMIT - 30, 1).unwrap_or_default();
        match cron.wall_after(start.into()) {
            Some(_) => Ok(cron),
            None => Err(CronError::NeverFires {
                expression: cron.expression,
            }),
        }
    }

    /// Why it may not mean what its author thought.
    pub fn doubt(&self) -> Option<Doubt> {
        doubt::about(&self.expression)
    }
}

impl FromStr for Cron {
    type Err = CronError;

    fn from_str(text: &str) -> Result<Self, CronError> {
        let cron = Self::stored(text)?;
        cron.doubt()
            .map_or(Ok(cron), |doubt| Err(CronError::Doubtful(doubt)))
    }
}

/// As in Debian's cron, the minute or the hour begins with `*`. Seconds, which it lacks, count with
/// any step.
fn is_interval(rule: &croner::Cron) -> bool {
    // In croner's own spelling, a name such as `@hourly` has become fields.
    let fields: Vec<&str> = rule.pattern.as_str().split_whitespace().collect();
    let [seconds @ .., minute, hour, _, _, _] = &fields[..] else {
        return false;
    };
    minute.starts_with('*')
        || hour.starts_with('*')
        || seconds.iter().any(|second| second.contains(['*', '/']))
}

fn parse(expression: &str) -> Option<croner::Cron> {
    // By croner's default rule, `0 1,13 * * *` fires twice in a repeated hour.
    CronParser::builder()
        .fixed_time_rule(FixedTimeRule::NoWildcard)
        .build()
        .parse(expression)
        .ok()
}

/// croner's errors name no field, so each field is tried alone.
fn blame(fields: &[&str]) -> CronError {
    let wrong_count = CronError::FieldCount {
        found: fields.len(),
    };
    if !(5..=6).contains(&fields.len()) {
        return wrong_count;
    }
    let culprit = fields
        .iter()
        .zip(6 - fields.len()..)
        .find(|(value, position)| {
            let mut alone = ["*"; 6];
            alone[*position] = value;
            parse(&alone.join(" ")).is_none()
        });
    culprit.map_or(wrong_count, |(value, position)| CronError::Field {
        field: <CronField as strum::VariantArray>::VARIANTS[position],
        value: excerpt(value),
    })
}

impl PartialEq for Cron {
    fn eq(&self, other: &Self) -> bool {
        self.expression == other.expression
    }
}

impl Eq for Cron {}

impl fmt::Display for Cron {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.expression)
    }
}

impl fmt::Debug for Cron {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Cron({self})")
    }
}
