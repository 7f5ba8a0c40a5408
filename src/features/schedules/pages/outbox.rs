//! The Outbox page: messages that have not arrived. It never reads their text, which may be
//! private.

use slack_morphism::prelude::*;

use super::{
    action, actor, channel_picker, hinted,
    paging::{Cursor, Paged, ROWS_TO_READ},
    redrawn, words,
};
use crate::{
    error::Result,
    features::schedules::{edits::field, messages},
    i18n::Locale,
    ids::ChannelId,
    ingress::{Ack, Click, Submission},
    outbox::{
        MessageId, Recipient, State,
        review::{self, Backlog, Entry, Page},
    },
    refusal,
    slack::blocks,
    t,
    workspace::{Ctx, Person},
};

pub const PAGE: &str = "outbox";

pub async fn draw(ctx: Ctx, person: Person, state: String) -> Result<Vec<SlackBlock>> {
    let cursor = Cursor::<MessageId>::read(&state);
    let page = match cursor {
        Cursor::Start => Page::First,
        Cursor::After(id) => Page::After(id),
        Cursor::Before(id) => Page::Before(id),
    };
    let entries = review::open_page(&ctx.db, page, ROWS_TO_READ);
    let (backlog, entries) = tokio::try_join!(review::backlog(&ctx.db), entries)?;
    Ok(view(&person, &backlog, &cursor.page(entries)))
}

fn view(person: &Person, backlog: &Backlog, entries: &Paged<Entry>) -> Vec<SlackBlock> {
    let locale = person.locale;
    let counts = t!(
        locale,
        "outbox-counts",
        waiting = backlog.waiting,
        parked = backlog.parked
    );
    let mut view = vec![
        blocks::section(&counts),
        blocks::context(&t!(locale, "outbox-about")),
        blocks::divider(),
    ];
    for entry in &entries.rows {
        view.push(blocks::section(&describe(person, entry)));
        view.extend(buttons(locale, entry));
    }
    view.extend(entries.bar(locale, PAGE, |entry| entry.id));
    view
}

/// A message that Slack may already have can be neither retried nor cancelled.
fn buttons(locale: Locale, entry: &Entry) -> Option<SlackBlock> {
    let cancel = blocks::button(&t!(locale, "outbox-cancel"), action::CANCEL, entry.id);
    let cancel = blocks::confirmed(locale, cancel, &t!(locale, "outbox-cancel-question"));
    match entry.state {
        State::Parked => Some(blocks::actions([retry_button(locale, entry.id), cancel])),
        State::Queued => Some(blocks::actions([cancel])),
        _ => None,
    }
}

fn describe(person: &Person, entry: &Entry) -> String {
    let locale = person.locale;
    let line = t!(
        locale,
        "outbox-entry",
        state = entry.state.to_string(),
        id = entry.id.to_string(),
        to = recipient(&entry.conversation),
        moment = person.moment(entry.created_at)
    );
    let why = entry
        .error
        .as_deref()
        .map(|error| format!("\n{}", reason(locale, error)));
    format!(
        "{line} · {}{}",
        words::code(entry.key.kind()),
        why.unwrap_or_default()
    )
}

pub fn recipient(to: &Recipient) -> String {
    match to {
        Recipient::Channel(id) => format!("<#{id}>"),
        Recipient::Person(id) => format!("<@{id}>"),
    }
}

/// Slack's code, explained where it is a common one.
pub fn reason(locale: Locale, code: &str) -> String {
    t!(
        locale,
        "outbox-reason",
        reason = code,
        shown = words::code(code)
    )
}

pub fn retry_button(locale: Locale, id: MessageId) -> SlackBlockButtonElement {
    blocks::primary(blocks::button(
        &t!(locale, "outbox-retry"),
        action::RETRY,
        id,
    ))
}

pub async fn open_retry(ctx: Ctx, person: Person, click: Click) -> Result<Ack> {
    let entry = review::find(&ctx.db, click.parse()?).await?;
    if entry.state != State::Parked {
        return Err(refusal!("outbox-not-parked", id = entry.id.to_string()));
    }
    Ok(Ack::Open(retry_form(&person, &entry)))
}

fn retry_form(person: &Person, entry: &Entry) -> SlackModalView {
    let locale = person.locale;
    let mut shown = vec![
        blocks::section(&describe(person, entry)),
        blocks::context(&t!(locale, "outbox-retry-about")),
    ];
    if entry.can_move() {
        let label = t!(locale, "outbox-field-channel");
        let elsewhere = blocks::input(field::CHANNEL, &label, channel_picker(None));
        let elsewhere = hinted(elsewhere, &t!(locale, "outbox-hint-channel"));
        shown.push(elsewhere.with_optional(true).into());
    }
    let title = t!(locale, "outbox-retry");
    blocks::form(locale, action::RETRY, &title, &title, shown)
        .with_private_metadata(entry.id.to_string())
}

pub async fn retry(ctx: Ctx, person: Person, Submission { modal, .. }: Submission) -> Result<Ack> {
    let elsewhere = Some(modal.form.text(field::CHANNEL))
        .filter(|id| !id.is_empty())
        .map(ChannelId::from);
    let retried = messages::retry(&ctx, &actor(&person), modal.parse()?, elsewhere.as_ref()).await;
    redrawn(&ctx, &person, retried)
}

pub async fn cancel(ctx: Ctx, person: Person, click: Click) -> Result<Ack> {
    let cancelled = review::cancel(&ctx, &actor(&person), click.parse()?).await;
    redrawn(&ctx, &person, cancelled)
}
