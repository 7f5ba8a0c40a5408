//! Forms that the cron library reads, but Debian's cron reads differently or not at all, or that
//! mislead in both.

use strum::VariantArray;

use super::CronField;
use crate::clock::spelling::excerpt;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Doubt {
    #[error(
        "with \"{value}\", Debian's cron fires when both day fields match, and others when either does"
    )]
    SteppedDays { value: String },
    #[error(
        "the step of \"{value}\" is longer than the {field} field, so only its first value counts"
    )]
    LongStep { field: CronField, value: String },
    #[error("Debian's cron does not read \"{value}\" in the {field} field")]
    Foreign { field: CronField, value: String },
    #[error("to Debian's cron the range \"{value}\" is empty, since SUN is 0")]
    EndsOnSunday { value: String },
}

/// `expression` must be one that the library has read.
pub(super) fn about(expression: &str) -> Option<Doubt> {
    let values: Vec<&str> = expression.split(' ').collect();
    let [.., day, _, weekday] = values[..] else {
        return None;
    };
    let fields = CronField::VARIANTS.iter().rev().zip(values.iter().rev());
    let mut items =
        fields.flat_map(|(field, value)| value.split(',').map(|item| (*field, *value, item)));
    items
        .find_map(|(field, value, item)| about_item(field, value, item))
        .or_else(|| stepped_days(day, weekday))
}

/// `item` is one of the list `value`.
fn about_item(field: CronField, value: &str, item: &str) -> Option<Doubt> {
    let item = item.to_uppercase();
    let (range, step) = item.split_once('/').unwrap_or((&item, "1"));
    let is_foreign_day = field == CronField::DayOfMonth && item != "L" && item.contains(['L', 'W']);
    if item.is_empty() || item.contains(['?', '+']) || is_foreign_day {
        Some(Doubt::Foreign {
            field,
            value: excerpt(value),
        })
    } else if step.parse().is_ok_and(|step: u32| step > size(field)) {
        Some(Doubt::LongStep {
            field,
            value: excerpt(value),
        })
    } else if range.ends_with("-SUN") && range != "SUN-SUN" {
        Some(Doubt::EndsOnSunday {
            value: excerpt(range),
        })
    } else {
        None
    }
}

/// Debian's cron joins the day fields with "and" if either begins with `*`. The library does so
/// only for a bare `*`.
fn stepped_days(day: &str, weekday: &str) -> Option<Doubt> {
    let fields = [day, weekday];
    let both_restrict = fields
        .iter()
        .all(|value| value.split(',').next() != Some("*"));
    let stepped = fields
        .into_iter()
        .find(|value| both_restrict && value.starts_with('*'))?;
    Some(Doubt::SteppedDays {
        value: excerpt(stepped),
    })
}

fn size(field: CronField) -> u32 {
    match field {
        CronField::Second | CronField::Minute => 60,
        CronField::Hour => 24,
        CronField::DayOfMonth => 31,
        CronField::Month => 12,
        CronField::DayOfWeek => 7,
    }
}
