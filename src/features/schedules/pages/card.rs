//! A schedule's summary and buttons, as both the list and its history show them.

use slack_morphism::prelude::*;

use super::{
    action,
    words::{self, Speaker},
};
use crate::{
    clock::Time,
    features::schedules::{
        post::Post,
        standing::{self, Standing},
    },
    i18n::Locale,
    scheduler::{Kind, Schedule, history::Occurrence},
    slack::{blocks, markup::escape},
    t,
    workspace::Settings,
};

/// What a view of schedules depends on, besides the schedules.
#[derive(Clone, Copy)]
pub struct Scene<'a> {
    pub locale: Locale,
    pub settings: &'a Settings,
    pub now: Time,
}

pub struct Card<'a> {
    pub say: Speaker,
    pub standing: Standing,
    schedule: &'a Schedule,
    settings: &'a Settings,
}

impl<'a> Card<'a> {
    pub fn new(scene: Scene<'a>, schedule: &'a Schedule) -> Self {
        let say = Speaker {
            locale: scene.locale,
            zone: standing::zone(schedule, scene.settings),
            now: scene.now,
        };
        Self {
            say,
            standing: Standing::of(schedule, scene.now),
            schedule,
            settings: scene.settings,
        }
    }

    pub fn summary(&self, last_run: Option<&Occurrence>) -> SlackBlock {
        let mut lines = vec![self.title()];
        lines.extend(self.schedule.plan().ok().map(|plan| self.say.rule(&plan)));
        lines.extend(self.standing_line());
        lines.extend(self.skip_line());
        lines.extend(self.next_run_line());
        lines.push(self.last_run_line(last_run));
        blocks::section(&lines.join("\n"))
    }

    fn title(&self) -> String {
        let name = escape(self.schedule.name.as_str());
        match self.schedule.job::<Post>() {
            Some(post) => format!("*{name}* → <#{}>", escape(&post.channel.0)),
            None => format!("*{name}*"),
        }
    }

    fn standing_line(&self) -> Option<String> {
        let locale = self.say.locale;
        Some(match (self.standing, self.schedule.paused_until) {
            (Standing::Active, _) => return None,
            (Standing::Broken, _) => {
                let why = standing::damage(self.schedule)?;
                t!(locale, "schedule-broken", why = words::code(&why))
            }
            (Standing::Paused, Some(until)) => {
                t!(
                    locale,
                    "schedule-paused-until",
                    moment = self.say.moment(until)
                )
            }
            (Standing::Paused, None) => t!(locale, "schedule-paused"),
            (Standing::Finished, _) => t!(locale, "schedule-finished"),
        })
    }

    fn skip_line(&self) -> Option<String> {
        let moment = self
            .say
            .moment(standing::skips(self.schedule, self.say.now)?);
        Some(t!(self.say.locale, "schedule-skips", moment = moment))
    }

    /// When it runs next, or why that run would do nothing.
    fn next_run_line(&self) -> Option<String> {
        if let Some(why) = standing::obstacle(self.schedule, self.settings) {
            return Some(why.render(self.say.locale));
        }
        if self.standing == Standing::Broken {
            return None;
        }
        let moment = self
            .say
            .moment(standing::next_time(self.schedule, self.settings)?);
        Some(t!(self.say.locale, "schedule-next", moment = moment))
    }

    fn last_run_line(&self, last_run: Option<&Occurrence>) -> String {
        let locale = self.say.locale;
        let Some(run) = last_run else {
            return t!(locale, "schedule-never-ran");
        };
        let moment = self.say.moment(run.scheduled_for);
        t!(
            locale,
            "schedule-last",
            moment = moment,
            outcome = words::outcome(locale, run)
        )
    }

    /// The buttons that suit how it stands.
    pub fn controls(&self) -> Vec<SlackActionBlockElement> {
        let locale = self.say.locale;
        let run = self.button(&t!(locale, "schedule-run-now"), action::RUN);
        let mut controls = match self.standing {
            Standing::Broken => Vec::new(),
            Standing::Finished => vec![run],
            Standing::Paused => vec![
                run,
                self.button(&t!(locale, "schedule-resume"), action::END_PAUSE),
            ],
            Standing::Active => {
                let pause = self.button(&t!(locale, "schedule-pause"), action::PAUSE);
                vec![run, self.skip_button(), pause, self.pause_until_picker()]
            }
        };
        controls.push(self.button(&t!(locale, "schedule-edit"), action::EDIT));
        if self.schedule.kind() != Kind::BuiltIn {
            controls.push(self.remove_button());
        }
        controls
    }

    fn button(&self, label: &str, action: &str) -> SlackActionBlockElement {
        blocks::button(label, action, &self.schedule.name).into()
    }

    fn skip_button(&self) -> SlackActionBlockElement {
        let locale = self.say.locale;
        match standing::skips(self.schedule, self.say.now) {
            Some(_) => self.button(&t!(locale, "schedule-undo-skip"), action::RESUME),
            None => self.button(&t!(locale, "schedule-skip-next"), action::SKIP),
        }
    }

    /// A date picker has no value of its own, so its action id carries the schedule's name.
    fn pause_until_picker(&self) -> SlackActionBlockElement {
        let action = format!("{}#{}", action::PAUSE_UNTIL, self.schedule.name);
        let placeholder = t!(self.say.locale, "schedule-pause-until");
        SlackBlockDatePickerElement::new()
            .with_action_id(action.into())
            .with_placeholder(blocks::placeholder(&placeholder))
            .into()
    }

    fn remove_button(&self) -> SlackActionBlockElement {
        let locale = self.say.locale;
        let name = &self.schedule.name;
        let remove = blocks::button(&t!(locale, "schedule-remove"), action::REMOVE, name);
        let question = t!(locale, "schedule-remove-question", name = name.as_str());
        blocks::confirmed(locale, remove, &question).into()
    }
}
