//! The editor's first step: when a schedule fires, as plain choices, a single time or cron.

use chrono::{NaiveTime, TimeDelta, Weekday, WeekdaySet};
use slack_morphism::prelude::*;
use strum::VariantArray;

use super::{action, hinted, words};
use crate::{
    clock::Zone,
    error::Result,
    features::schedules::{
        edits::{Known, When, field},
        mistakes::bad_cron,
        span,
    },
    i18n::Locale,
    ingress::Form,
    refusal,
    scheduler::calendar::{
        MAX_CRON_BYTES, OnDaysOff, Timing,
        plain::{Days, Plain, Week},
    },
    slack::blocks::{self, Choice},
    t,
};

const REPEAT: &str = "repeat";
const WEEKDAYS: &str = "weekdays";
const DAY: &str = "day";
const WEEK: &str = "week";
const WEEKDAY: &str = "weekday";
const TIME: &str = "time";
const LAST_DAY: &str = "last";
const CATCH_UP_MINUTES: [i64; 7] = [1, 5, 15, 60, 4 * 60, 12 * 60, 24 * 60];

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
                (picks.repeat, picks.date, picks.time) =
                    (Repeat::Once, local.date_naive().to_string(), local.time());
            }
            Some(Timing::Cron(cron)) => match Plain::from_cron(cron) {
                Some(plain) => picks.choose(plain),
                None => (picks.repeat, picks.cron) = (Repeat::Cron, cron.to_string()),
            },
        }
        picks
    }

    fn choose(&mut self, plain: Plain) {
        self.time = plain.time;
        match plain.days {
            Days::Every => self.repeat = Repeat::Daily,
            Days::Weekdays => self.repeat = Repeat::Weekdays,
            Days::Chosen(set) => (self.repeat, self.weekdays) = (Repeat::Weekly, set),
            Days::OfMonth(day) => (self.repeat, self.day) = (Repeat::Monthly, Some(day)),
            Days::LastOfMonth => (self.repeat, self.day) = (Repeat::Monthly, None),
            Days::Nth(week, weekday) => {
                (self.repeat, self.week, self.weekday) = (Repeat::Nth, week, weekday)
            }
        }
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
            day: form
                .text(DAY)
                .parse()
                .ok()
                .or(blank.day)
                .filter(|_| form.text(DAY) != LAST_DAY),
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
        let rest = When {
            zone: Some(self.zone),
            days_off: Some(self.on_days_off.to_string()),
            catch_up: Some(span::spell(self.catch_up)),
            ..When::default()
        };
        let days = match self.repeat {
            Repeat::Cron => {
                return Ok(When {
                    cron: Some(self.cron),
                    ..rest
                });
            }
            Repeat::Once => {
                return Ok(When {
                    at: Some(format!("{} {}", self.date, self.time)),
                    ..rest
                });
            }
            Repeat::Daily => Days::Every,
            Repeat::Weekdays => Days::Weekdays,
            Repeat::Weekly if self.weekdays.is_empty() => {
                return Err(refusal!("schedule-needs-field").in_field(WEEKDAYS));
            }
            Repeat::Weekly => Days::Chosen(self.weekdays),
            Repeat::Monthly => self.day.map_or(Days::LastOfMonth, Days::OfMonth),
            Repeat::Nth => Days::Nth(self.week, self.weekday),
        };
        Ok(When {
            cron: Some(
                Plain {
                    days,
                    time: self.time,
                }
                .to_cron()
                .map_err(bad_cron)?
                .to_string(),
            ),
            ..rest
        })
    }

    pub fn inputs(&self, locale: Locale, workspace_zone: &Zone) -> Vec<SlackBlock> {
        let repeats = Repeat::VARIANTS.iter().map(<&str>::from);
        let repeats = repeats
            .map(|repeat| blocks::choice(&t!(locale, "schedule-repeat", repeat = repeat), repeat));
        let repeat = blocks::select(action::REPEAT, repeats.collect(), self.repeat.into());
        let mut inputs = vec![
            blocks::input(REPEAT, &t!(locale, "schedule-field-repeat"), repeat)
                .with_dispatch_action(true),
        ];
        inputs.extend(self.day_inputs(locale));
        if self.repeat != Repeat::Cron {
            let time = SlackBlockTimePickerElement::new().with_action_id("value".into());
            let time = time.with_initial_time(self.time.format("%H:%M").to_string());
            inputs.push(blocks::input(
                TIME,
                &t!(locale, "schedule-field-time"),
                time,
            ));
        }
        let zone = blocks::input(
            field::ZONE,
            &t!(locale, "admin-zone"),
            blocks::text_input("value", &self.zone),
        );
        let on_days_off = [OnDaysOff::Run, OnDaysOff::Skip, OnDaysOff::Move];
        let on_days_off =
            on_days_off.map(|choice| blocks::choice(&words::on_days_off(locale, choice), choice));
        let mut windows: Vec<_> = CATCH_UP_MINUTES
            .map(TimeDelta::minutes)
            .into_iter()
            .chain([self.catch_up])
            .collect();
        windows.sort();
        windows.dedup();
        let windows = windows.into_iter().map(|window| {
            blocks::choice(&span::in_words(window).render(locale), span::spell(window))
        });
        inputs.extend([
            hinted(
                zone,
                &t!(locale, "schedule-hint-zone", zone = workspace_zone.name()),
            )
            .with_optional(true),
            menu(
                field::DAYS_OFF,
                &t!(locale, "schedule-field-days-off"),
                on_days_off,
                self.on_days_off.into(),
            ),
            hinted(
                menu(
                    field::CATCH_UP,
                    &t!(locale, "schedule-field-catch-up"),
                    windows,
                    &span::spell(self.catch_up),
                ),
                &t!(locale, "schedule-hint-catch-up"),
            ),
        ]);
        inputs.into_iter().map(SlackBlock::from).collect()
    }

    fn day_inputs(&self, locale: Locale) -> Vec<SlackInputBlock> {
        let weekdays = |set: WeekdaySet| -> Vec<Choice> {
            set.iter(Weekday::Mon)
                .map(|day| blocks::choice(&words::weekday(locale, day), day))
                .collect()
        };
        match self.repeat {
            Repeat::Daily | Repeat::Weekdays => Vec::new(),
            Repeat::Weekly => {
                let days = SlackBlockMultiStaticSelectElement::new()
                    .with_action_id("value".into())
                    .with_options(weekdays(WeekdaySet::ALL))
                    .opt_initial_options(
                        (!self.weekdays.is_empty()).then(|| weekdays(self.weekdays)),
                    );
                vec![blocks::input(
                    WEEKDAYS,
                    &t!(locale, "schedule-field-weekdays"),
                    days,
                )]
            }
            Repeat::Monthly => {
                let days = (1..=31).map(|day| {
                    blocks::choice(&t!(locale, "schedule-day-of-month", day = day), day)
                });
                let days = days.chain([blocks::choice(&t!(locale, "schedule-last-day"), LAST_DAY)]);
                let chosen = self.day.map_or(LAST_DAY.into(), |day| day.to_string());
                vec![hinted(
                    menu(DAY, &t!(locale, "schedule-field-day"), days, &chosen),
                    &t!(locale, "schedule-hint-day"),
                )]
            }
            Repeat::Nth => {
                let weeks = Week::VARIANTS
                    .iter()
                    .map(|week| blocks::choice(&words::week(locale, *week), <&str>::from(week)));
                vec![
                    menu(
                        WEEK,
                        &t!(locale, "schedule-field-week"),
                        weeks,
                        self.week.into(),
                    ),
                    menu(
                        WEEKDAY,
                        &t!(locale, "schedule-field-weekday"),
                        weekdays(WeekdaySet::ALL),
                        &self.weekday.to_string(),
                    ),
                ]
            }
            Repeat::Once => {
                let date = SlackBlockDatePickerElement::new().with_action_id("value".into());
                let date =
                    date.opt_initial_date(Some(self.date.clone()).filter(|date| !date.is_empty()));
                vec![blocks::input(
                    field::AT,
                    &t!(locale, "schedule-field-date"),
                    date,
                )]
            }
            Repeat::Cron => {
                let cron =
                    blocks::text_input("value", &self.cron).with_max_length(MAX_CRON_BYTES as u64);
                vec![hinted(
                    blocks::input(field::CRON, &t!(locale, "schedule-field-cron"), cron),
                    &t!(locale, "schedule-hint-cron"),
                )]
            }
        }
    }
}

fn menu(
    field: &str,
    label: &str,
    choices: impl IntoIterator<Item = Choice>,
    chosen: &str,
) -> SlackInputBlock {
    blocks::input(
        field,
        label,
        blocks::select("value", choices.into_iter().collect(), chosen),
    )
}
