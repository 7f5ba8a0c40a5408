//! The inputs that show [`Picks`].

use chrono::{TimeDelta, Weekday, WeekdaySet};
use slack_morphism::prelude::*;
use strum::VariantArray;

use super::{DAY, LAST_DAY, Picks, REPEAT, Repeat, TIME, WEEK, WEEKDAY, WEEKDAYS};
use crate::{
    clock::Zone,
    features::schedules::{
        edits::field,
        pages::{action, hinted, words},
        span,
    },
    i18n::Locale,
    scheduler::calendar::{MAX_CRON_BYTES, OnDaysOff, plain::Week},
    slack::blocks::{self, Choice},
    t,
};

const CATCH_UP_MINUTES: [i64; 7] = [1, 5, 15, 60, 4 * 60, 12 * 60, 24 * 60];

impl Picks {
    pub fn inputs(&self, locale: Locale, workspace_zone: &Zone) -> Vec<SlackBlock> {
        let mut inputs = vec![self.repeat_input(locale)];
        match self.repeat {
            Repeat::Daily | Repeat::Weekdays => {}
            Repeat::Weekly => inputs.push(self.weekdays_input(locale)),
            Repeat::Monthly => inputs.push(self.day_input(locale)),
            Repeat::Nth => inputs.extend([self.week_input(locale), self.weekday_input(locale)]),
            Repeat::Once => inputs.push(self.date_input(locale)),
            Repeat::Cron => inputs.push(self.cron_input(locale)),
        }
        if self.repeat != Repeat::Cron {
            inputs.push(self.time_input(locale));
        }
        inputs.push(self.zone_input(locale, workspace_zone));
        inputs.push(self.days_off_input(locale));
        inputs.push(self.catch_up_input(locale));
        inputs.into_iter().map(SlackBlock::from).collect()
    }

    /// Choosing in it redraws the form.
    fn repeat_input(&self, locale: Locale) -> SlackInputBlock {
        let choices = Repeat::VARIANTS.iter().map(|repeat| {
            let repeat = <&str>::from(repeat);
            blocks::choice(&t!(locale, "schedule-repeat", repeat = repeat), repeat)
        });
        let menu = blocks::select(action::REPEAT, choices.collect(), self.repeat.into());
        blocks::input(REPEAT, &t!(locale, "schedule-field-repeat"), menu).with_dispatch_action(true)
    }

    fn weekdays_input(&self, locale: Locale) -> SlackInputBlock {
        let chosen = weekday_choices(locale, self.weekdays);
        let days = SlackBlockMultiStaticSelectElement::new()
            .with_action_id("value".into())
            .with_options(weekday_choices(locale, WeekdaySet::ALL))
            .opt_initial_options((!chosen.is_empty()).then_some(chosen));
        blocks::input(WEEKDAYS, &t!(locale, "schedule-field-weekdays"), days)
    }

    fn day_input(&self, locale: Locale) -> SlackInputBlock {
        let days = (1..=31)
            .map(|day| blocks::choice(&t!(locale, "schedule-day-of-month", day = day), day))
            .chain([blocks::choice(&t!(locale, "schedule-last-day"), LAST_DAY)]);
        let chosen = self.day.map_or(LAST_DAY.into(), |day| day.to_string());
        let input = menu(DAY, &t!(locale, "schedule-field-day"), days, &chosen);
        hinted(input, &t!(locale, "schedule-hint-day"))
    }

    fn week_input(&self, locale: Locale) -> SlackInputBlock {
        let weeks = Week::VARIANTS
            .iter()
            .map(|week| blocks::choice(&words::week(locale, *week), <&str>::from(week)));
        let label = t!(locale, "schedule-field-week");
        menu(WEEK, &label, weeks, self.week.into())
    }

    fn weekday_input(&self, locale: Locale) -> SlackInputBlock {
        let weekdays = weekday_choices(locale, WeekdaySet::ALL);
        let label = t!(locale, "schedule-field-weekday");
        menu(WEEKDAY, &label, weekdays, &self.weekday.to_string())
    }

    fn date_input(&self, locale: Locale) -> SlackInputBlock {
        let date = SlackBlockDatePickerElement::new()
            .with_action_id("value".into())
            .opt_initial_date((!self.date.is_empty()).then(|| self.date.clone()));
        blocks::input(field::AT, &t!(locale, "schedule-field-date"), date)
    }

    fn cron_input(&self, locale: Locale) -> SlackInputBlock {
        let cron = blocks::text_input("value", &self.cron).with_max_length(MAX_CRON_BYTES as u64);
        let input = blocks::input(field::CRON, &t!(locale, "schedule-field-cron"), cron);
        hinted(input, &t!(locale, "schedule-hint-cron"))
    }

    fn time_input(&self, locale: Locale) -> SlackInputBlock {
        let time = SlackBlockTimePickerElement::new()
            .with_action_id("value".into())
            .with_initial_time(self.time.format("%H:%M").to_string());
        blocks::input(TIME, &t!(locale, "schedule-field-time"), time)
    }

    fn zone_input(&self, locale: Locale, workspace_zone: &Zone) -> SlackInputBlock {
        let zone = blocks::text_input("value", &self.zone);
        let input = blocks::input(field::ZONE, &t!(locale, "admin-zone"), zone);
        let hint = t!(locale, "schedule-hint-zone", zone = workspace_zone.name());
        hinted(input, &hint).with_optional(true)
    }

    fn days_off_input(&self, locale: Locale) -> SlackInputBlock {
        let choices = [OnDaysOff::Run, OnDaysOff::Skip, OnDaysOff::Move]
            .map(|choice| blocks::choice(&words::on_days_off(locale, choice), choice));
        let label = t!(locale, "schedule-field-days-off");
        menu(field::DAYS_OFF, &label, choices, self.on_days_off.into())
    }

    /// The schedule's own window is always a choice, since the command line can set any.
    fn catch_up_input(&self, locale: Locale) -> SlackInputBlock {
        let mut windows = CATCH_UP_MINUTES.map(TimeDelta::minutes).to_vec();
        windows.push(self.catch_up);
        windows.sort();
        windows.dedup();
        let choices = windows.into_iter().map(|window| {
            blocks::choice(&span::in_words(window).render(locale), span::spell(window))
        });
        let label = t!(locale, "schedule-field-catch-up");
        let input = menu(
            field::CATCH_UP,
            &label,
            choices,
            &span::spell(self.catch_up),
        );
        hinted(input, &t!(locale, "schedule-hint-catch-up"))
    }
}

fn weekday_choices(locale: Locale, days: WeekdaySet) -> Vec<Choice> {
    days.iter(Weekday::Mon)
        .map(|day| blocks::choice(&words::weekday(locale, day), day))
        .collect()
}

fn menu(
    field: &str,
    label: &str,
    choices: impl IntoIterator<Item = Choice>,
    chosen: &str,
) -> SlackInputBlock {
    let select = blocks::select("value", choices.into_iter().collect(), chosen);
    blocks::input(field, label, select)
}
