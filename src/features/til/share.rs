//! A note's copy in a tech channel: posting it, keeping it current and taking it back.

use std::sync::Arc;

use slack_morphism::prelude::*;

use super::{Note, NoteId, Writing, action, store};
use crate::{
    db::Sql,
    error::Result,
    home,
    i18n::Locale,
    ingress::{Ack, Click, Event, Submission},
    outbox::{self, Key, Message, Sent, SentHook, Subject},
    refusal,
    slack::{
        Content, File, MAX_FILE_BYTES, SlackError,
        blocks::{self, Span},
    },
    sql, t,
    workspace::{Ctx, Person, Role, channels, people},
};

pub const KEY_KIND: &str = "share";
/// Slack refuses a message somewhere above 11,000 characters. A longer note continues in its thread.
const CHARS_IN_A_MESSAGE: usize = 7000;
const LASTING: &str = "note";
const PAGES: &str = "note-pages";
const CHANNEL_FIELD: &str = "channel";

pub const ON_SENT: SentHook = SentHook { record: record_place, afterwards: |_, _| {} };

fn record_place(sent: &Sent) -> Option<Sql> {
    let id: NoteId = sent.subject.as_ref()?.id().parse().ok()?;
    let (channel, ts) = (&sent.at.channel, &sent.at.ts);
    Some(sql!(
        "UPDATE notes SET share_channel = $3, share_ts = $4 WHERE id = $1 AND share = $2 AND :changed",
        id,
        sent.key,
        channel,
        ts
    ))
}

/// The first message and the files, which stay through edits.
fn lasting(id: NoteId) -> Subject {
    Subject::new(LASTING, id)
}

/// The rest of a long note, which an edit replaces.
fn pages(id: NoteId) -> Subject {
    Subject::new(PAGES, id)
}

/// With one tech channel the button shares at once; with several it asks which.
pub async fn press(ctx: Ctx, person: Person, click: Click) -> Result<Ack> {
    let note = store::own_finished(&ctx.db, &person.id, click.parse()?).await?;
    match open_to(&ctx, &person).await?.as_slice() {
        _ if note.share.is_some() => Err(refusal!("share-already")),
        [] => Err(refusal!(if person.role == Role::Guest { "share-no-channel-guest" } else { "share-no-channel" })),
        [only] => {
            let left_out = share(&ctx, &person, &note, only).await?;
            let quiet = click.message.is_none() && left_out == 0;
            Ok(if quiet { Ack::Done } else { Ack::Replace(confirmation(person.locale, only, left_out)) })
        }
        several => {
            let channels = channels::names(&ctx, several).await;
            Ok(Ack::Open(channel_form(person.locale, &note, channels)))
        }
    }
}

pub async fn submit(ctx: Ctx, person: Person, submission: Submission) -> Result<Ack> {
    let note = store::own_finished(&ctx.db, &person.id, submission.modal.parse()?).await?;
    let channel = SlackChannelId::from(submission.modal.form.text(CHANNEL_FIELD));
    if note.share.is_some() {
        return Err(refusal!("share-already"));
    }
    if !open_to(&ctx, &person).await?.contains(&channel) {
        return Err(refusal!("share-not-tech"));
    }
    let left_out = share(&ctx, &person, &note, &channel).await?;
    Ok(if left_out == 0 { Ack::CloseAll } else { Ack::Tell(confirmation(person.locale, &channel, left_out)) })
}

/// The tech channels that a person may read and post in. For a guest, those where they are.
pub async fn open_to(ctx: &Ctx, person: &Person) -> Result<Vec<SlackChannelId>> {
    let mut tech = ctx.settings().tech_channels.clone();
    if person.role == Role::Guest {
        let own = ctx.slack.public_channels_of(&person.id).await?;
        tech.retain(|id| own.iter().any(|channel| channel.id == *id));
    }
    Ok(tech)
}

/// Returns how many of its files cannot be copied.
async fn share(ctx: &Ctx, person: &Person, note: &Note, channel: &SlackChannelId) -> Result<usize> {
    let mentioned = note.body.mentions();
    let (_, names) = tokio::try_join!(channels::require_tech(ctx, channel), people::names(ctx, &mentioned))?;
    let writing = Writing { title: note.title.clone(), ..Writing::new(note.body.clone(), Vec::new(), names) };
    // A note that is deleted and imported again starts its revisions over, while the outbox remembers its keys.
    let key = Key::new(KEY_KIND, format_args!("{}:{}:{}", note.id, note.revision, ctx.now().timestamp_millis()));
    let (first, rest) = render(ctx, person, note, &writing, &key, channel);
    let (files, left_out): (Vec<&File>, Vec<&File>) =
        note.files.0.iter().partition(|file| file.size <= MAX_FILE_BYTES && file.url_private_download.is_some());
    let files = files.into_iter().map(|file| {
        Message::copy_of_file(key.part(&file.id), channel, &file.name, &file.id).under(&key).about(&lasting(note.id))
    });
    let messages =
        [Message::post(key.clone(), channel, first).about(&lasting(note.id))].into_iter().chain(rest).chain(files);
    let columns = sql!("share = $1, share_channel = $2, shared_at = :now", key, channel);
    store::change(ctx, note, columns, outbox::enqueue(messages).into_iter().collect()).await?;
    home::refresh(ctx, &person.id);
    Ok(left_out.len())
}

/// Before an edit is copied there: the channel may have been shared with another company since.
pub(super) async fn refuse_if_external(ctx: &Ctx, id: &SlackChannelId) -> Result<()> {
    match ctx.slack.channel(id).await {
        Ok(channel) if channel.is_external() => Err(refusal!("share-now-external", channel = channel.name)),
        Ok(_) | Err(SlackError::Rejected(_)) => Ok(()),
        Err(error) => Err(error.into()),
    }
}

/// The statements that make a shared copy read like `writing`. None for a private note.
pub(super) fn follow_edit(ctx: &Ctx, person: &Person, note: &Note, writing: &Writing) -> Vec<Sql> {
    let Some((key, channel)) = note.share.as_ref().zip(note.share_channel.as_ref()) else { return Vec::new() };
    let (first, rest) = render(ctx, person, note, writing, key, channel);
    let current = outbox::enqueue([Message::update(key, channel, first)].into_iter().chain(rest));
    outbox::retract(&[pages(note.id)]).into_iter().chain(current).collect()
}

/// The statements that delete a note's copy from Slack, with its pages and files.
pub fn take_back(id: NoteId) -> [Sql; 2] {
    outbox::retract(&[lasting(id), pages(id)])
}

pub(super) fn take_back_all_of(author: &SlackUserId) -> [Sql; 2] {
    let subjects =
        |kind| sql!("SELECT $2 || CAST(id AS TEXT) FROM notes WHERE author = $1", author, Subject::new(kind, ""));
    outbox::retract_where(sql!("subject IN ($1 UNION ALL $2)", subjects(LASTING), subjects(PAGES)))
}

pub async fn unshare(ctx: &Ctx, note: &Note, mut also: Vec<Sql>) -> Result<()> {
    also.extend(take_back(note.id));
    store::change(ctx, note, sql!("share = NULL, share_channel = NULL, share_ts = NULL, shared_at = NULL"), also)
        .await?;
    home::refresh(ctx, &note.author);
    Ok(())
}

pub async fn follow_channel(ctx: Ctx, event: Arc<Event>) -> Result<()> {
    let Event::ChannelIdChanged { old, new } = &*event else { return Ok(()) };
    ctx.db.run(sql!("UPDATE notes SET share_channel = $2 WHERE share_channel = $1", old, new)).await.map(drop)
}

/// The first message, and the messages that continue it.
fn render(
    ctx: &Ctx,
    author: &Person,
    note: &Note,
    writing: &Writing,
    key: &Key,
    channel: &SlackChannelId,
) -> (Content, Vec<Message>) {
    let locale = ctx.settings().locale;
    let mut body = writing.body.to_pages(&writing.names, CHARS_IN_A_MESSAGE).into_iter();
    let byline = t!(locale, "share-byline", name = &author.name);
    let mut first = vec![blocks::rich([Span::Bold(&byline)])];
    if writing.title != writing.body.title(&writing.names) {
        first.push(blocks::rich([Span::Bold(&writing.title)]));
    }
    first.extend(body.next().map(SlackBlock::from));
    let rest = body.enumerate().map(|(index, page)| {
        let key = key.part(format_args!("{}:{index}", note.revision));
        Message::post(key, channel, Content::new(&writing.title, vec![page.into()]))
    });
    let rest: Vec<Message> = rest.map(|message| message.under(key).about(&pages(note.id))).collect();
    if !rest.is_empty() {
        first.push(blocks::context(&t!(locale, "share-continued")));
    }
    (Content::new(&format!("{byline}: {}", writing.title), first), rest)
}

fn confirmation(locale: Locale, channel: &SlackChannelId, files_left_out: usize) -> Content {
    let mut view = vec![blocks::section(&t!(locale, "share-done", channel = format!("<#{channel}>")))];
    if files_left_out > 0 {
        let megabytes = MAX_FILE_BYTES / 1024 / 1024;
        view.push(blocks::context(&t!(locale, "share-files-left-out", count = files_left_out, megabytes = megabytes)));
    }
    Content::new(&t!(locale, "share-done-summary"), view)
}

fn channel_form(locale: Locale, note: &Note, channels: Vec<(SlackChannelId, String)>) -> SlackModalView {
    let choices = channels.iter().map(|(id, name)| blocks::choice(&format!("#{name}"), id)).collect();
    let first = channels.first().map_or("", |(id, _)| &id.0);
    let view = vec![
        blocks::rich([Span::Bold(&note.title)]),
        blocks::input(CHANNEL_FIELD, &t!(locale, "share-channel"), blocks::select("value", choices, first)).into(),
    ];
    let share = t!(locale, "note-share");
    blocks::form(locale, action::SHARE, &share, &share, view).with_private_metadata(note.id.to_string())
}
