//! A note's copy in a tech channel: posting it, keeping it current and taking it back.

use std::collections::HashSet;

use slack_morphism::prelude::*;

use super::{Note, NoteId, Writing, left_out::LeftOut, share_form, store};
use crate::{
    db::{Json, Sql},
    error::Result,
    features::posts::removal,
    home,
    i18n::Locale,
    ids::{ChannelId, UserId},
    ingress::{Ack, Click, Submission},
    outbox::{self, Key, Message, Sent, SentHook, Subject},
    refusal,
    slack::{
        Content, File, MAX_FILE_BYTES, SlackError,
        blocks::{self, Span},
    },
    sql, t,
    workspace::{Ctx, Person, Role, channels},
};

use crate::content::notes::shared_copy::with_parts as rewritten;
pub use crate::content::notes::shared_copy::{KEY_KIND, unshare}; // SHIM
/// Slack refuses a message somewhere above 11,000 characters. A longer note continues in its
/// thread.
const CHARS_IN_A_MESSAGE: usize = 7000;
/// Nearly any note of plain prose fits. Of a longer one, the rest is read in the bot.
const MAX_MESSAGES: usize = 40;
const LASTING: &str = "note";
const PAGES: &str = "note-pages";

pub const ON_SENT: SentHook = SentHook {
    record: record_place,
    afterwards: |_, _| {},
};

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

/// Shares at once, unless there is a channel to choose or something that the author should see
/// first.
pub async fn press(ctx: Ctx, person: Person, click: Click) -> Result<Ack> {
    let note = shareable(&ctx, &person, click.parse()?).await?;
    let items = share_form::items(&ctx, &note).await;
    match open_to(&ctx, &person).await?.as_slice() {
        [] => Err(refusal!(if person.role == Role::Guest {
            "share-no-channel-guest"
        } else {
            "share-no-channel"
        })),
        [only] if items.is_empty() => {
            share(&ctx, &person, &note, only, &HashSet::new()).await?;
            Ok(if click.message.is_none() {
                Ack::Done
            } else {
                Ack::Replace(confirmation(person.locale, only, 0))
            })
        }
        open => Ok(Ack::Open(share_form::form(
            person.locale,
            &note,
            &channels::names(&ctx, open).await,
            &items,
        ))),
    }
}

pub async fn submit(ctx: Ctx, person: Person, submission: Submission) -> Result<Ack> {
    let note = shareable(&ctx, &person, submission.modal.parse()?).await?;
    let (form, open) = (&submission.modal.form, open_to(&ctx, &person).await?);
    let channel = ChannelId::from(form.text(share_form::CHANNEL_FIELD));
    if !open.contains(&channel) {
        return Err(refusal!("share-not-tech"));
    }
    let items = share_form::items(&ctx, &note).await;
    let Some(unticked) = share_form::unticked(form, &items) else {
        return Ok(Ack::Redraw(share_form::form(
            person.locale,
            &note,
            &channels::names(&ctx, &open).await,
            &items,
        )));
    };
    let uncopied = share(&ctx, &person, &note, &channel, &unticked).await?;
    Ok(if uncopied == 0 {
        Ack::CloseAll
    } else {
        Ack::Tell(confirmation(person.locale, &channel, uncopied))
    })
}

async fn shareable(ctx: &Ctx, person: &Person, id: NoteId) -> Result<Note> {
    let note = store::own_finished(&ctx.db, &person.id, id).await?;
    removal::refuse_if_removed(ctx, id).await?;
    if note.share.is_some() {
        Err(refusal!("share-already"))
    } else {
        Ok(note)
    }
}

/// The tech channels that a person may read and post in. For a guest, those where they are.
pub async fn open_to(ctx: &Ctx, person: &Person) -> Result<Vec<ChannelId>> {
    let mut tech = ctx.settings().tech_channels.clone();
    if person.role == Role::Guest {
        let own = ctx.slack.public_channels_of(&person.id).await?;
        tech.retain(|id| own.iter().any(|channel| channel.id == *id));
    }
    Ok(tech)
}

/// Returns how many of its files cannot be copied.
async fn share(
    ctx: &Ctx,
    person: &Person,
    note: &Note,
    channel: &ChannelId,
    unticked: &HashSet<String>,
) -> Result<usize> {
    let (mut body, mut files) = note.whole();
    let left_out = LeftOut::take(&mut body, &mut files, |id| unticked.contains(id)).if_any();
    if body.is_empty() && files.is_empty() {
        return Err(refusal!("share-nothing-left"));
    }
    let (_, writing) = tokio::try_join!(
        channels::require_tech(ctx, channel),
        rewritten(ctx, note, body, files)
    )?;
    // A note that is deleted and imported again starts its revisions over, while the outbox
    // remembers its keys.
    let key = Key::new(
        KEY_KIND,
        format_args!(
            "{}:{}:{}",
            note.id,
            note.revision,
            ctx.now().timestamp_millis()
        ),
    );
    let (first, rest) = render(ctx, person, note, &writing, &key, channel);
    let (files, uncopied): (Vec<&File>, Vec<&File>) = writing
        .files
        .iter()
        .partition(|file| file.size <= MAX_FILE_BYTES && file.url_private_download.is_some());
    let files = files.into_iter().map(|file| {
        Message::copy_of_file(key.part(&file.id), channel, &file.name, &file.id)
            .under(&key)
            .about(&lasting(note.id))
    });
    let messages = [Message::post(key.clone(), channel, first).about(&lasting(note.id))]
        .into_iter()
        .chain(rest)
        .chain(files);
    let columns = sql!(
        "share = $1, share_channel = $2, shared_at = :now, left_out = $3, $4",
        key,
        channel,
        left_out.map(Json),
        store::text_columns(&writing)
    );
    store::change(
        ctx,
        note,
        columns,
        outbox::enqueue_legacy(messages).into_iter().collect(),
    )
    .await?;
    home::refresh(ctx, &person.id);
    Ok(uncopied.len())
}

/// Before an edit is copied there: the channel may have been shared with another company since.
pub(super) async fn refuse_if_external(ctx: &Ctx, id: &ChannelId) -> Result<()> {
    match ctx.slack.channel(id).await {
        Ok(channel) if channel.is_external() => {
            Err(refusal!("share-now-external", channel = channel.name))
        }
        Ok(_) | Err(SlackError::Rejected(_)) => Ok(()),
        Err(error) => Err(error.into()),
    }
}

/// The statements that make a shared copy read like `writing`. None for a private note.
pub(super) fn follow_edit(ctx: &Ctx, person: &Person, note: &Note, writing: &Writing) -> Vec<Sql> {
    let Some((key, channel)) = note.share.as_ref().zip(note.share_channel.as_ref()) else {
        return Vec::new();
    };
    let (first, rest) = render(ctx, person, note, writing, key, channel);
    let dropped = note
        .files
        .0
        .iter()
        .filter(|old| writing.files.iter().all(|file| file.id != old.id));
    let outdated = sql!(
        "id IN (SELECT id FROM outbox WHERE subject = $1 UNION ALL SELECT id FROM outbox WHERE key IN $2)",
        pages(note.id),
        Sql::list(dropped.map(|file| key.part(&file.id)))
    );
    let reworded = outbox::reword(key, first.clone());
    let current = outbox::enqueue_legacy(
        [Message::update(key, channel, first)]
            .into_iter()
            .chain(rest),
    );
    outbox::retract_where(outdated)
        .into_iter()
        .chain([reworded])
        .chain(current)
        .collect()
}

/// The statements that delete a note's copy from Slack, with its pages and files.
pub fn take_back(id: NoteId) -> [Sql; 2] {
    outbox::retract(&[lasting(id), pages(id)])
}

/// Each takes a batch of what it has yet to do.
pub(super) fn take_back_all_of(author: &UserId) -> [Sql; 2] {
    let subjects = |kind| {
        sql!(
            "SELECT $2 || CAST(id AS TEXT) FROM notes WHERE author = $1",
            author,
            Subject::new(kind, "")
        )
    };
    let batch = |undone: &'static str| {
        outbox::retract_where(sql!(
            "id IN (SELECT id FROM outbox copy WHERE subject IN ($1 UNION ALL $2) AND ($3) ORDER BY id DESC LIMIT 5000)",
            subjects(LASTING),
            subjects(PAGES),
            sql!(undone)
        ))
    };
    let [delete, _] = batch(
        "state IN ('queued', 'sending', 'unsure', 'sent')
         AND NOT EXISTS (SELECT 1 FROM outbox WHERE key = 'delete:' || copy.key)",
    );
    let [_, cancel] = batch(
        "state IN ('queued', 'parked')
         OR EXISTS (SELECT 1 FROM outbox WHERE target = copy.key AND op = 'update' AND payload IS NOT NULL)",
    );
    [delete, cancel]
}

/// The first message, and the messages that continue it.
fn render(
    ctx: &Ctx,
    author: &Person,
    note: &Note,
    writing: &Writing,
    key: &Key,
    channel: &ChannelId,
) -> (Content, Vec<Message>) {
    let locale = ctx.settings().locale;
    let mut body = writing
        .body
        .to_pages(&writing.names, CHARS_IN_A_MESSAGE)
        .into_iter();
    let is_cut = body.len() > MAX_MESSAGES;
    let byline = t!(locale, "share-byline", name = &author.name);
    let mut first = vec![blocks::rich([Span::Bold(&byline)])];
    if writing.title != writing.body.title(&writing.names) {
        first.push(blocks::rich([Span::Bold(&writing.title)]));
    }
    first.extend(body.next().map(SlackBlock::from));
    let rest = body
        .enumerate()
        .take(MAX_MESSAGES - 1)
        .map(|(index, page)| {
            let key = key.part(format_args!("{}:{index}", note.revision));
            Message::post(
                key,
                channel,
                Content::new(&writing.title, vec![page.into()]),
            )
        });
    let rest: Vec<Message> = rest
        .map(|message| message.under(key).about(&pages(note.id)))
        .collect();
    if !rest.is_empty() {
        first.push(blocks::context(&t!(
            locale,
            if is_cut {
                "share-cut"
            } else {
                "share-continued"
            }
        )));
    }
    (
        Content::new(&format!("{byline}: {}", writing.title), first),
        rest,
    )
}

fn confirmation(locale: Locale, channel: &ChannelId, files_left_out: usize) -> Content {
    let mut view = vec![blocks::section(&t!(
        locale,
        "share-done",
        channel = format!("<#{channel}>")
    ))];
    if files_left_out > 0 {
        let megabytes = MAX_FILE_BYTES / 1024 / 1024;
        view.push(blocks::context(&t!(
            locale,
            "share-files-left-out",
            count = files_left_out,
            megabytes = megabytes
        )));
    }
    Content::new(&t!(locale, "share-done-summary"), view)
}
