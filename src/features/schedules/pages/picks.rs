//! The editor's first step: when a schedule fires, as plain choices, a single time or cron.

mod inputs;

use chrono::{NaiveTime, TimeDelta, Weekday, WeekdaySet};

use crate::{
    clock::Zone,
    error::Result,
    features::schedules::{
        edits::{Known, When, field},
        mistakes::bad_cron,
        span,
    },
    ingress::Form,
    refusal,
    scheduler::calendar::{
        OnDaysOff, Timing,
        plain::{Days, Plain, Week},
    },
};

const REPEAT: &str = "repeat";
const WEEKDAYS: &str = "weekdays";
const DAY: &str = "day";
const WEEK: &str = "week";
const WEEKDAY: &str = "weekday";
const TIME: &str = "time";
const LAST_DAY: &str = "last";

#[derive(
    Clone, Copy, PartialEq, Eq, strum::EnumString, strum::IntoStaticStr, strum::VariantArray,
)]
#[strum(serialize_all = "lowercase")]
enum Repeat {
    Daily,
    Weekdays,
    Weekly,
    Monthly,
    Nth,
    Once,
    Cron,
}

/// The inputs' values. Which of them show depends on `repeat`.
pub struct Picks {
    repeat: Repeat,
    weekdays: WeekdaySet,
    /// `None` is the last of the month.
    day: Option<u8>,
    week: Week,
    weekday: Weekday,
    time: NaiveTime,
    date: String,
    cron: String,
    zone: String,
    on_days_off: OnDaysOff,
    catch_up: TimeDelta,
}

impl Picks {
    /// A stored expression comes back as the plain choice that it stands for.
    pub fn of(known: &Known, workspace_zone: &Zone) -> Self {
        let mut picks = Self {
            repeat: Repeat::Weekdays,
            weekdays: WeekdaySet::EMPTY,
            day: Some(1),
            week: Week::First,
            weekday: Weekday::Mon,
            time: NaiveTime::MIN + TimeDelta::hours(9),
            date: String::new(),
            cron: String::new(),
            zone: known.zone.as_ref().map(Zone::to_string).unwrap_or_default(),
            on_days_off: known.on_days_off,
            catch_up: known.catch_up,
        };
        match &known.timing {
            None => {}
            Some(Timing::Once(time)) => {
                let local = known.zone.as_ref().unwrap_or(workspace_zone).local(*time);
                picks.repeat = Repeat::Once;
                picks.date = local.date_naive().to_string();
                picks.time = local.time();
            }
            Some(Timing::Cron(cron)) => match Plain::from_cron(cron) {
                Some(plain) => picks.choose(plain),
                None => {
                    picks.repeat = Repeat::Cron;
                    picks.cron = cron.to_string();
                }
            },
        }
        picks
    }

    fn choose(&mut self, plain: Plain) {
        self.time = plain.time;
        self.repeat = match plain.days {
            Days::Every => Repeat::Daily,
            Days::Weekdays => Repeat::Weekdays,
            Days::Chosen(weekdays) => {
                self.weekdays = weekdays;
                Repeat::Weekly
            }
            Days::OfMonth(day) => {
                self.day = Some(day);
                Repeat::Monthly
            }
            Days::LastOfMonth => {
                self.day = None;
                Repeat::Monthly
            }
            Days::Nth(week, weekday) => {
                self.week = week;
                self.weekday = weekday;
                Repeat::Nth
            }
        };
    }

    /// An input that the form does not show has its default.
    pub fn entered(form: &Form) -> Self {
        let blank = Self::of(&Known::default(), &Zone::utc());
        Self {
            repeat: form.text(REPEAT).parse().unwrap_or(blank.repeat),
            weekdays: form
                .many::<String>(WEEKDAYS)
                .iter()
                .filter_map(|day| day.parse::<Weekday>().ok())
                .collect(),
            day: match form.text(DAY) {
                LAST_DAY => None,
                day => day.parse().ok().or(blank.day),
            },
            week: form.text(WEEK).parse().unwrap_or(blank.week),
            weekday: form.text(WEEKDAY).parse().unwrap_or(blank.weekday),
            time: form.text(TIME).parse().unwrap_or(blank.time),
            date: form.text(field::AT).into(),
            cron: form.text(field::CRON).into(),
            zone: form.text(field::ZONE).into(),
            on_days_off: form
                .text(field::DAYS_OFF)
                .parse()
                .unwrap_or(blank.on_days_off),
            catch_up: span::read(form.text(field::CATCH_UP)).unwrap_or(blank.catch_up),
        }
    }

    pub fn into_when(self) -> Result<When> {
        let at = format!("{} {}", self.date, self.time);
        Ok(When {
            cron: self.expression()?,
            at: (self.repeat == Repeat::Once).then_some(at),
            zone: Some(self.zone),
            days_off: Some(self.on_days_off.to_string()),
            catch_up: Some(span::spell(self.catch_up)),
            from_now: false,
        })
    }

    /// The choices as a cron expression. `None` for a one-off.
    fn expression(&self) -> Result<Option<String>> {
        let days = match self.repeat {
            Repeat::Once => return Ok(None),
            Repeat::Cron => return Ok(Some(self.cron.clone())),
            Repeat::Daily => Days::Every,
            Repeat::Weekdays => Days::Weekdays,
            Repeat::Weekly if self.weekdays.is_empty() => {
                return Err(refusal!("schedule-needs-field").in_field(WEEKDAYS));
            }
            Repeat::Weekly => Days::Chosen(self.weekdays),
            Repeat::Monthly => self.day.map_or(Days::LastOfMonth, Days::OfMonth),
            Repeat::Nth => Days::Nth(self.week, self.weekday),
        };
        let plain = Plain {
            days,
            time: self.time,
        };
        Ok(Some(plain.to_cron().map_err(bad_cron)?.to_string()))
    }
}
