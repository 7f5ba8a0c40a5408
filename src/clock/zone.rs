//! Time zones. The rules come from the database built into the program, so every pod agrees on
//! them.

use std::{fmt, str::FromStr};

use chrono::{DateTime, Datelike, FixedOffset, NaiveDate, NaiveDateTime, Offset, Timelike, Utc};
use jiff::{
    Timestamp,
    tz::{AmbiguousOffset, TimeZone, TimeZoneDatabase},
};

use super::{
    Time,
    spelling::{self, TimeError},
};

/// An IANA time zone, such as `Asia/Seoul`.
#[derive(Clone, sea_orm::DeriveValueType)]
#[sea_orm(value_type = "String")]
pub struct Zone(TimeZone);

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("\"{name}\" is not a time zone; use a name like Asia/Seoul or UTC")]
pub struct UnknownZone {
    pub name: String,
}

impl Zone {
    pub fn utc() -> Self {
        Self(TimeZone::UTC)
    }

    /// Every name that parses, in alphabetical order.
    pub fn all_names() -> Vec<String> {
        let mut names: Vec<_> = TimeZoneDatabase::bundled()
            .available()
            .map(|name| name.to_string())
            .collect();
        names.sort();
        names
    }

    pub fn name(&self) -> &str {
        self.0.iana_name().unwrap_or("UTC")
    }

    pub fn local(&self, time: Time) -> DateTime<FixedOffset> {
        let offset = FixedOffset::east_opt(self.0.to_offset(timestamp(time)).seconds());
        time.with_timezone(&offset.unwrap_or(Utc.fix()))
    }

    pub fn date(&self, time: Time) -> NaiveDate {
        self.local(time).date_naive()
    }

    /// When the clocks here show `wall`: the first time if they show it twice, and the end of the
    /// gap if they skip it.
    pub fn at(&self, wall: NaiveDateTime) -> Time {
        let with = |offset: jiff::tz::Offset| {
            Time(wall.and_utc()) - chrono::TimeDelta::seconds(offset.seconds().into())
        };
        let Some(civil) = civil(wall) else {
            return Time(wall.and_utc());
        };
        match self.0.to_ambiguous_timestamp(civil).offset() {
            AmbiguousOffset::Unambiguous { offset }
            | AmbiguousOffset::Fold { before: offset, .. } => with(offset),
            AmbiguousOffset::Gap { before, after } => {
                let change = self.0.following(timestamp(with(after))).next();
                change
                    .and_then(|change| Time::from_timestamp(change.timestamp().as_second(), 0))
                    .unwrap_or(with(before))
            }
        }
    }

    pub fn start_of(&self, date: NaiveDate) -> Time {
        self.at(date.into())
    }

    /// Reads RFC 3339, or a time in this zone such as `2027-01-08 19:00`. A date alone means the
    /// start of that day.
    pub fn parse_time(&self, text: &str) -> Result<Time, TimeError> {
        Ok(match spelling::date_and_time(text)? {
            (wall, Some(offset)) => Time((wall - offset).and_utc()),
            (wall, None) => self.at(wall),
        })
    }

    /// `time` to the second, in the form that the cron library steps through.
    pub(crate) fn zoned(&self, time: Time) -> jiff::ZonedDateTime {
        timestamp(time).to_zoned_datetime(self.0.clone())
    }
}

/// `wall` to the second, unless it is beyond the years that jiff knows.
pub(crate) fn civil(wall: NaiveDateTime) -> Option<jiff::civil::DateTime> {
    let [month, day, hour, minute, second] = [
        wall.month(),
        wall.day(),
        wall.hour(),
        wall.minute(),
        wall.second(),
    ]
    .map(|part| part as i8);
    jiff::civil::DateTime::new(
        wall.year().try_into().ok()?,
        month,
        day,
        hour,
        minute,
        second,
        0,
    )
    .ok()
}

fn timestamp(time: Time) -> Timestamp {
    Timestamp::from_second(time.timestamp()).unwrap_or(if time.year() < 0 {
        Timestamp::MIN
    } else {
        Timestamp::MAX
    })
}

impl FromStr for Zone {
    type Err = UnknownZone;

    fn from_str(name: &str) -> Result<Self, UnknownZone> {
        let zone = TimeZoneDatabase::bundled()
            .get(name.trim())
            .ok()
            .filter(|zone| zone.iana_name().is_some());
        zone.map(Self).ok_or_else(|| UnknownZone {
            name: spelling::excerpt(name),
        })
    }
}

impl PartialEq for Zone {
    fn eq(&self, other: &Self) -> bool {
        self.name() == other.name()
    }
}

impl Eq for Zone {}

impl fmt::Display for Zone {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl fmt::Debug for Zone {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Zone({self})")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(zone: &str, text: &str) -> Result<String, TimeError> {
        let zone: Zone = zone.parse().unwrap();
        zone.parse_time(text)
            .map(|time| zone.local(time).to_rfc3339())
    }

    #[test]
    fn a_name_in_any_case_gives_the_canonical_one() {
        assert_eq!(" asia/SEOUL ".parse::<Zone>().unwrap().name(), "Asia/Seoul");
        assert_eq!("utc".parse(), Ok(Zone::utc()));
        for name in ["", "Seoul", "+09:00", "Etc/Unknown", "../UTC"] {
            assert_eq!(name.parse::<Zone>(), Err(UnknownZone { name: name.into() }));
        }
    }

    #[test]
    fn the_usual_spellings_of_a_time_agree() {
        for text in [
            "2027-01-08T10:00:00Z",
            "2027-01-08T05:00:00.000-05:00",
            "2027-01-08 11:00:00 +0100",
            "2027-01-08 19:00",
            " 2027/1/8  19:00:00 KST",
            "2027. 1. 8. 오후 7:00",
            "2027년 1월 8일 19시",
            "2027년 1월 8일 오후 7시 0분",
            "January 8, 2027 at 7pm",
            "8 Jan 2027, 7:00 PM",
            "Fri, 08 Jan 2027 10:00:00 GMT",
        ] {
            assert_eq!(
                parse("Asia/Seoul", text).as_deref(),
                Ok("2027-01-08T19:00:00+09:00"),
                "{text}"
            );
        }
    }

    #[test]
    fn a_doubtful_time_is_refused_with_its_cause() {
        let refusal = |text| parse("UTC", text).unwrap_err();
        assert_eq!(
            refusal("01/02/2027 09:00"),
            TimeError::Ambiguous {
                text: "01/02/2027".into()
            }
        );
        assert_eq!(
            refusal("2027-02-30"),
            TimeError::NoSuchDay {
                text: "2027-02-30".into()
            }
        );
        for text in ["tomorrow", "27-01-08", "1/2/27", "2027-01-081", ""] {
            assert_eq!(refusal(text), TimeError::NotADate { text: text.into() });
        }
        for text in [
            "2027-01-08 25:00",
            "2027-01-08 19:00 CST",
            "2027-01-08 19",
            "2027-01-08 19:00 pm",
        ] {
            assert!(
                matches!(refusal(text), TimeError::NotATime { .. }),
                "{text}"
            );
        }
    }

    #[test]
    fn a_skipped_time_moves_to_the_end_of_the_gap_and_a_repeated_one_is_the_first() {
        assert_eq!(
            parse("Europe/Berlin", "2027-03-28 02:20").unwrap(),
            "2027-03-28T03:00:00+02:00"
        );
        assert_eq!(
            parse("Europe/Berlin", "2027-10-31 02:20").unwrap(),
            "2027-10-31T02:20:00+02:00"
        );
        assert_eq!(
            parse("America/Santiago", "2027-09-05").unwrap(),
            "2027-09-05T01:00:00-03:00"
        );
    }
}
