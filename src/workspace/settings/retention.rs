//! How long copies of Slack's messages are kept.

use std::{fmt, str::FromStr};

use chrono::TimeDelta;

use crate::{clock::Time, error::Error, refusal};

const DAYS_IN_A_YEAR: i64 = 365;
const MAX_YEARS: i64 = 20;

/// Spelled `forever`, `90d` or `2y`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Retention {
    #[default]
    Forever,
    Days(i64),
}

impl Retention {
    /// No copy is kept of a message from before this time.
    pub fn cutoff(self, now: Time) -> Time {
        match self {
            Self::Forever => Time::UNIX_EPOCH,
            Self::Days(days) => now - TimeDelta::days(days),
        }
    }
}

impl FromStr for Retention {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let lower = text.to_lowercase();
        if matches!(lower.as_str(), "" | "forever") {
            return Ok(Self::Forever);
        }
        let count = |unit| lower.strip_suffix(unit)?.parse::<i64>().ok();
        let days = count('d').or_else(|| count('y')?.checked_mul(DAYS_IN_A_YEAR));
        let days = days.filter(|days| (1..=MAX_YEARS * DAYS_IN_A_YEAR).contains(days));
        days.map(Self::Days)
            .ok_or_else(|| refusal!("setting-bad-retention", value = text, most = MAX_YEARS))
    }
}

impl fmt::Display for Retention {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Forever => f.write_str("forever"),
            Self::Days(days) if days % DAYS_IN_A_YEAR == 0 => {
                write!(f, "{}y", days / DAYS_IN_A_YEAR)
            }
            Self::Days(days) => write!(f, "{days}d"),
        }
    }
}
