//! Dates and times as people write them.

use chrono::{Datelike, FixedOffset, NaiveDate, NaiveDateTime, NaiveTime, format::ParseErrorKind};

/// Why some text is not a date or a time.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum TimeError {
    #[error("\"{text}\" is not a date; write it like 2027-01-08")]
    NotADate { text: String },
    #[error("\"{text}\" is not a day in the calendar")]
    NoSuchDay { text: String },
    #[error("\"{text}\" could have the day or the month first; write it like 2027-01-08")]
    Ambiguous { text: String },
    #[error("\"{text}\" is not a time of day; write it like 19:00 or 19:00+09:00")]
    NotATime { text: String },
}

// To chrono a space stands for any amount of white space, none included.
const DATES: [&str; 19] = [
    "%Y-%m-%d",
    "%Y/%m/%d",
    "%Y.%m.%d.",
    "%Y.%m.%d",
    "%Y년%m월%d일",
    "%Y年%m月%d日",
    "%B %d, %Y",
    "%B %d %Y",
    "%d %B %Y",
    "%d-%B-%Y",
    "%A, %B %d, %Y",
    "%A, %d %B %Y",
    "%A %B %d %Y",
    "%d/%m/%Y",
    "%m/%d/%Y",
    "%d-%m-%Y",
    "%m-%d-%Y",
    "%d.%m.%Y",
    "%m.%d.%Y",
];

const TIMES: [&str; 10] = [
    "%I:%M:%S %p",
    "%I:%M %p",
    "%I %p",
    "%p %I:%M:%S",
    "%p %I:%M",
    "%p %I시 %M분",
    "%p %I시",
    "%H:%M:%S%.f",
    "%H:%M",
    "%H시 %M분",
];

/// The date that `text` starts with, and what follows it.
pub fn leading_date(text: &str) -> Result<(NaiveDate, &str), TimeError> {
    let compact = text.bytes().take_while(u8::is_ascii_digit).count() == 8;
    let mut found: Option<(NaiveDate, &str)> = None;
    let mut out_of_range = false;
    for format in if compact { &["%Y%m%d"][..] } else { &DATES } {
        match NaiveDate::parse_and_remainder(text, format) {
            Ok((date, rest))
                if (1900..9000).contains(&date.year()) && !rest.starts_with(char::is_numeric) =>
            {
                let (first_reading, _) = *found.get_or_insert((date, rest));
                if first_reading != date {
                    return Err(TimeError::Ambiguous {
                        text: excerpt(&text[..text.len() - rest.len()]),
                    });
                }
            }
            Err(error) if format.starts_with("%Y") => {
                out_of_range |= error.kind() == ParseErrorKind::OutOfRange
            }
            _ => {}
        }
    }
    let year_first = text.bytes().take_while(u8::is_ascii_digit).count() >= 4;
    found.ok_or_else(|| match out_of_range && year_first {
        true => TimeError::NoSuchDay {
            text: excerpt(text),
        },
        false => TimeError::NotADate {
            text: excerpt(text),
        },
    })
}

/// A wall-clock time, with its offset if one is written. A date alone means its midnight.
pub(super) fn date_and_time(text: &str) -> Result<(NaiveDateTime, Option<FixedOffset>), TimeError> {
    let (date, rest) = leading_date(text.trim())?;
    let rest = rest.trim_start_matches(['T', 't', ',']).trim_start();
    let rest = rest.strip_prefix("at ").unwrap_or(rest);
    if rest.is_empty() {
        return Ok((date.into(), None));
    }
    let (time, offset) = time_of_day(rest).ok_or_else(|| TimeError::NotATime {
        text: excerpt(rest),
    })?;
    Ok((date.and_time(time), offset))
}

fn time_of_day(text: &str) -> Option<(NaiveTime, Option<FixedOffset>)> {
    let text = text.replace("오전", "AM").replace("오후", "PM");
    TIMES.iter().chain(&["%H시"]).find_map(|format| {
        let mut parsed = chrono::format::Parsed::new();
        let rest = chrono::format::parse_and_remainder(
            &mut parsed,
            &text,
            chrono::format::StrftimeItems::new(format),
        );
        let offset = match rest.ok()?.trim() {
            "" => None,
            "Z" | "z" | "UTC" | "GMT" => FixedOffset::east_opt(0),
            "KST" => FixedOffset::east_opt(9 * 3600),
            // chrono ignores what follows an offset.
            offset if offset.len() <= "+09:00".len() => Some(offset.parse().ok()?),
            _ => return None,
        };
        if parsed.minute().is_none() {
            parsed.set_minute(0).ok()?;
        }
        Some((parsed.to_naive_time().ok()?, offset))
    })
}

/// Enough of someone's input to recognise it in an error.
pub fn excerpt(text: &str) -> String {
    text.chars().take(60).collect()
}
