//! The editor's two forms.

use slack_morphism::prelude::*;

use crate::{
    clock::Zone,
    features::schedules::{
        edits::{MAX_NAME_CHARS, field},
        pages::{action, card::Scene, channel_picker, picks::Picks, words::Speaker},
        post::{Crowd, MAX_NOTIFIED, MAX_TEXT_CHARS, Post},
    },
    i18n::Locale,
    ids::UserId,
    scheduler::{
        Plan, Schedule,
        edit::{Effect, Notice, Retimed},
        notices,
    },
    slack::{blocks, markup::Markdown},
    t,
};

pub const CROWD: &str = "crowd";
pub const FROM_NOW: &str = "from-now";
const NOBODY: &str = "nobody";
/// The longest label that Slack takes for a modal's Close button.
const MAX_CLOSE_CHARS: usize = 24;

/// What the second step shows. A new schedule has only a plan.
pub struct Preview {
    pub plan: Plan,
    pub schedule: Option<Schedule>,
    /// What the plan would do to that schedule.
    pub retimed: Option<Retimed>,
}

/// `name` is empty for a new schedule.
pub fn first_step(
    locale: Locale,
    workspace_zone: &Zone,
    name: &str,
    picks: &Picks,
) -> SlackModalView {
    let inputs = picks.inputs(locale, workspace_zone);
    let submit = t!(locale, "schedule-preview");
    blocks::form(locale, action::EDIT, &title(locale, name), &submit, inputs)
        .with_private_metadata(name.to_owned())
}

pub fn second_step(scene: Scene<'_>, name: &str, preview: &Preview) -> SlackModalView {
    let locale = scene.locale;
    let mut shown = next_times(scene, preview);
    match &preview.schedule {
        None => {
            shown.push(name_input(locale));
            shown.extend(post_inputs(locale, None));
        }
        Some(schedule) if schedule.runs::<Post>() => {
            shown.extend(post_inputs(locale, schedule.job::<Post>().as_ref()));
        }
        Some(_) => {}
    }
    let submit = t!(locale, "button-save");
    let back = blocks::plain(&t!(locale, "schedule-change-times"), MAX_CLOSE_CHARS);
    blocks::form(locale, action::SAVE, &title(locale, name), &submit, shown).with_close(back)
}

fn title(locale: Locale, name: &str) -> String {
    if name.is_empty() {
        t!(locale, "schedule-new")
    } else {
        name.to_owned()
    }
}

fn next_times(scene: Scene<'_>, preview: &Preview) -> Vec<SlackBlock> {
    let Scene {
        locale,
        settings,
        now,
    } = scene;
    let Preview {
        plan,
        schedule,
        retimed,
    } = preview;
    let say = Speaker {
        locale,
        zone: plan.calendar(settings).zone,
        now,
    };
    let next_at = retimed.as_ref().and_then(|retimed| retimed.next_at);
    let skip_at = retimed.as_ref().and_then(|retimed| retimed.skip_at);
    let mut shown = vec![
        blocks::section(&say.rule(plan)),
        blocks::section(&say.preview(plan, settings, next_at, skip_at)),
    ];
    if schedule.as_ref().is_some_and(|it| it.is_paused(now)) {
        shown.push(blocks::context(&t!(locale, "schedule-stays-paused")));
    }
    if let Some(retimed) = retimed {
        shown.extend(consequences(locale, &retimed.notices));
    }
    shown.push(blocks::context(&say.catch_up(plan)));
    shown
}

/// What the new times do to the occurrences around now, and the choice to have it otherwise.
fn consequences(locale: Locale, notices: &[Notice]) -> Vec<SlackBlock> {
    let mut shown = Vec::new();
    for notice in notices {
        shown.push(blocks::words(&notices::in_words(locale, notice)));
    }
    let is_optional =
        |notice: &Notice| matches!(notice.effect, Effect::NotRepeated | Effect::Carried);
    if notices.iter().any(is_optional) {
        shown.push(from_now_input(locale));
    }
    shown
}

fn from_now_input(locale: Locale) -> SlackBlock {
    let choices = [false, true].map(|from_now| {
        let label = t!(locale, "schedule-from-now", chosen = from_now.to_string());
        blocks::choice(&label, from_now)
    });
    let menu = blocks::select("value", choices.to_vec(), "false");
    blocks::input(FROM_NOW, &t!(locale, "schedule-field-from-now"), menu).into()
}

fn name_input(locale: Locale) -> SlackBlock {
    let name = blocks::text_input("value", "").with_max_length(MAX_NAME_CHARS as u64);
    blocks::input(field::NAME, &t!(locale, "schedule-field-name"), name).into()
}

fn post_inputs(locale: Locale, post: Option<&Post>) -> [SlackBlock; 5] {
    let channel = channel_picker(post.map(|post| &post.channel));
    let channel_label = t!(locale, "schedule-field-channel");
    let notify = post.map(|post| post.notify.clone()).unwrap_or_default();
    [
        blocks::input(field::CHANNEL, &channel_label, channel).into(),
        text_input(locale, post.map(|post| &post.text)),
        blocks::context(&t!(locale, "schedule-hint-text", most = MAX_TEXT_CHARS)),
        people_input(locale, &notify.people),
        crowd_input(locale, notify.crowd),
    ]
}

/// Slack's own editor where it can hold the text, and otherwise the Markdown itself.
fn text_input(locale: Locale, text: Option<&Markdown>) -> SlackBlock {
    let label = t!(locale, "schedule-field-text");
    match text {
        Some(text) if !text.survives_editing() => {
            let source = blocks::text_input("value", text.as_str())
                .with_multiline(true)
                .with_max_length(MAX_TEXT_CHARS as u64);
            blocks::input(field::TEXT, &label, source).into()
        }
        text => blocks::rich_input(field::TEXT, &label, text.map(|text| text.to_editable())),
    }
}

fn people_input(locale: Locale, chosen: &[UserId]) -> SlackBlock {
    let chosen: Vec<String> = chosen.iter().map(ToString::to_string).collect();
    let people = SlackBlockMultiUsersSelectElement::new()
        .with_action_id("value".into())
        .with_max_selected_items(MAX_NOTIFIED as u64)
        .opt_initial_users((!chosen.is_empty()).then_some(chosen));
    blocks::input(field::NOTIFY, &t!(locale, "schedule-field-people"), people)
        .with_optional(true)
        .into()
}

fn crowd_input(locale: Locale, chosen: Option<Crowd>) -> SlackBlock {
    let mut choices = vec![blocks::choice(&t!(locale, "schedule-crowd-nobody"), NOBODY)];
    for crowd in [Crowd::Here, Crowd::Channel] {
        choices.push(blocks::choice(&format!("@{crowd}"), crowd));
    }
    let chosen = chosen.map_or(NOBODY.into(), |crowd| crowd.to_string());
    let menu = blocks::select("value", choices, &chosen);
    blocks::input(CROWD, &t!(locale, "schedule-field-crowd"), menu).into()
}
