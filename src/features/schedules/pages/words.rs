//! Schedules and their times in words, as mrkdwn.

use chrono::{Datelike, Weekday};

use crate::{
    clock::{Time, Zone},
    features::schedules::span,
    i18n::Locale,
    scheduler::{
        Plan,
        calendar::{
            Fate, Occurrence, OnDaysOff, Timing,
            plain::{Days, Plain, Week},
        },
        history,
    },
    slack::markup::{escape, shorten},
    t,
    workspace::Settings,
};

const PREVIEWED: usize = 3;
const MAX_CODE_CHARS: usize = 300;

/// Says times in a schedule's own zone.
pub struct Speaker {
    pub locale: Locale,
    pub zone: Zone,
    pub now: Time,
}

impl Speaker {
    /// With the year, unless it is this one.
    pub fn moment(&self, time: Time) -> String {
        let local = self.zone.local(time);
        let moment = self.locale.moment(local);
        if local.year() == self.zone.date(self.now).year() {
            return moment;
        }
        t!(
            self.locale,
            "schedule-in-year",
            moment = moment,
            year = local.year().to_string()
        )
    }

    /// "Weekdays at 09:30 (Asia/Seoul) · Skips days off"
    pub fn rule(&self, plan: &Plan) -> String {
        let locale = self.locale;
        let timing = match &plan.timing {
            Timing::Once(time) => t!(locale, "schedule-once", moment = self.moment(*time)),
            Timing::Cron(cron) => Plain::from_cron(cron)
                .map_or_else(|| code(&cron.to_string()), |plain| self.plain(plain)),
        };
        let days_off = (plan.on_days_off != OnDaysOff::Run)
            .then(|| format!(" · {}", on_days_off(locale, plan.on_days_off)));
        format!("{timing} ({}){}", self.zone, days_off.unwrap_or_default())
    }

    fn plain(&self, Plain { days, time }: Plain) -> String {
        let locale = self.locale;
        let time = time.format("%H:%M").to_string();
        match days {
            Days::Every => t!(locale, "schedule-every-day", time = time),
            Days::Weekdays => t!(locale, "schedule-weekdays", time = time),
            Days::Chosen(set) => {
                let days: Vec<String> = set
                    .iter(Weekday::Mon)
                    .map(|day| weekday(locale, day))
                    .collect();
                t!(
                    locale,
                    "schedule-weekly",
                    days = days.join(", "),
                    time = time
                )
            }
            Days::OfMonth(day) => t!(
                locale,
                "schedule-monthly",
                day = u32::from(day),
                time = time
            ),
            Days::LastOfMonth => t!(locale, "schedule-month-end", time = time),
            Days::Nth(nth, day) => {
                t!(
                    locale,
                    "schedule-nth",
                    week = week(locale, nth),
                    weekday = weekday(locale, day),
                    time = time
                )
            }
        }
    }

    /// The next three times, among the ones that a day off skips or moves.
    ///
    /// They start at `next_at`, which after a retiming may be another than the plan's first.
    pub fn preview(
        &self,
        plan: &Plan,
        settings: &Settings,
        next_at: Option<Time>,
        skip_at: Option<Time>,
    ) -> String {
        let mut lines = vec![format!("*{}*", t!(self.locale, "schedule-next-times"))];
        for occurrence in self.upcoming(plan, settings, next_at) {
            lines.push(format!("• {}", self.occurrence(occurrence, skip_at)));
        }
        lines.join("\n")
    }

    fn upcoming(&self, plan: &Plan, settings: &Settings, next_at: Option<Time>) -> Vec<Occurrence> {
        let days_off = settings.days_off.iter().copied().collect();
        let calendar = plan.calendar(settings);
        match next_at {
            Some(at) if next_at != calendar.next_after(self.now, &days_off) => {
                let mut upcoming = vec![Occurrence {
                    at,
                    fate: Fate::Runs,
                }];
                upcoming.extend(calendar.preview(at, PREVIEWED - 1, &days_off));
                upcoming
            }
            _ => calendar.preview(self.now, PREVIEWED, &days_off),
        }
    }

    fn occurrence(&self, occurrence: Occurrence, skip_at: Option<Time>) -> String {
        let locale = self.locale;
        let moment = self.moment(occurrence.at);
        if Some(occurrence.at) == skip_at {
            return t!(locale, "schedule-fate-set-aside", moment = moment);
        }
        match occurrence.fate {
            Fate::Runs => moment,
            Fate::Skipped => t!(locale, "schedule-fate-skipped", moment = moment),
            Fate::Moved { from } => {
                let from = locale.day(self.zone.date(from));
                t!(locale, "schedule-fate-moved", moment = moment, from = from)
            }
        }
    }

    pub fn catch_up(&self, plan: &Plan) -> String {
        t!(
            self.locale,
            "schedule-catches-up",
            span = span::in_words(plan.catch_up)
        )
    }
}

pub fn weekday(locale: Locale, day: Weekday) -> String {
    t!(
        locale,
        "schedule-weekday",
        weekday = day.number_from_monday()
    )
}

pub fn week(locale: Locale, week: Week) -> String {
    t!(locale, "schedule-week", week = <&str>::from(week))
}

pub fn on_days_off(locale: Locale, choice: OnDaysOff) -> String {
    t!(
        locale,
        "schedule-on-days-off",
        choice = <&str>::from(choice)
    )
}

/// A run's status, and where its messages are.
pub fn outcome(locale: Locale, run: &history::Occurrence) -> String {
    let gone = run.messages - run.delivered - run.waiting - run.parked;
    let counts = [
        (run.delivered, "delivered"),
        (run.waiting, "waiting"),
        (run.parked, "parked"),
        (gone, "gone"),
    ];
    let status = <&str>::from(run.status);
    let mut parts = vec![t!(locale, "schedule-status", status = status)];
    for (count, fate) in counts {
        if count > 0 {
            parts.push(t!(locale, "schedule-delivery", count = count, fate = fate));
        }
    }
    parts.join(" · ")
}

/// An expression or an error, shown as it is.
pub fn code(text: &str) -> String {
    format!(
        "`{}`",
        escape(&shorten(text, MAX_CODE_CHARS).replace(['`', '\n'], " "))
    )
}
