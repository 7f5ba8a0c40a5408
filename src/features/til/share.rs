//! Sharing a note: posting its copy in a tech channel, and keeping that copy current.

use std::collections::HashSet;

use futures::future::join_all;

use super::{
    share_form::{self, Item},
    share_messages::{self, CopyMessages},
    store, views,
};
use crate::{
    content::{
        notes::{
            self, Note, NoteId, Writing,
            left_out::{self, Forward, LeftOut},
            shared_copy,
            store::Share,
        },
        visibility::channels_open_to,
    },
    db::Write,
    error::Result,
    home,
    ids::ChannelId,
    ingress::{Ack, Click, Submission},
    outbox::{self, Key, Message, Sent, SentHook},
    refusal,
    slack::SlackError,
    workspace::{Ctx, Person, Role, channels},
};

/// How many of the channels that a note quotes are looked up. Any further ones count as private.
const MAX_LOOKUPS: usize = 10;

/// Stores where the copy's first message landed.
pub const ON_COPY_SENT: SentHook = SentHook {
    record: record_place,
    afterwards: |_, _| {},
};

fn record_place(sent: &Sent) -> Option<Write> {
    let id = sent.subject.as_ref()?.id().parse().ok()?;
    Some(store::shares::record_place(id, &sent.key, &sent.at))
}

/// The Share button. It shares at once, unless there is a channel to choose or something that the
/// author should see first.
pub async fn press(ctx: Ctx, person: Person, click: Click) -> Result<Ack> {
    let note = shareable(&ctx, &person, click.parse()?).await?;
    let items = optional_items(&ctx, &note).await;
    match channels_open_to(&ctx, &person).await?.as_slice() {
        [] if person.role == Role::Guest => Err(refusal!("share-no-channel-guest")),
        [] => Err(refusal!("share-no-channel")),
        [only] if items.is_empty() => {
            share(&ctx, &person, &note, only, &HashSet::new()).await?;
            Ok(match click.message {
                Some(_) => Ack::Replace(views::shared(person.locale, only, 0)),
                None => Ack::Done,
            })
        }
        open => {
            let channels = channels::names(&ctx, open).await;
            let form = share_form::form(person.locale, &note, &channels, &items);
            Ok(Ack::Open(form))
        }
    }
}

pub async fn submit(ctx: Ctx, person: Person, submission: Submission) -> Result<Ack> {
    let note = shareable(&ctx, &person, submission.modal.parse()?).await?;
    let form = &submission.modal.form;
    let channel = share_form::chosen_channel(form);
    let open = channels_open_to(&ctx, &person).await?;
    if !open.contains(&channel) {
        return Err(refusal!("share-not-tech"));
    }
    let items = optional_items(&ctx, &note).await;
    let Some(unticked) = share_form::unticked(form, &items) else {
        let channels = channels::names(&ctx, &open).await;
        let form = share_form::form(person.locale, &note, &channels, &items);
        return Ok(Ack::Redraw(form));
    };
    Ok(
        match share(&ctx, &person, &note, &channel, &unticked).await? {
            0 => Ack::CloseAll,
            uncopied => Ack::Tell(views::shared(person.locale, &channel, uncopied)),
        },
    )
}

async fn shareable(ctx: &Ctx, person: &Person, id: NoteId) -> Result<Note> {
    let (note, was_removed) = tokio::try_join!(
        notes::store::own_finished(&ctx.db, &person.id, id),
        notes::store::was_removed(&ctx.db, id)
    )?;
    if was_removed {
        return Err(refusal!("post-removed-for-good"));
    }
    if note.share.is_some() {
        return Err(refusal!("share-already"));
    }
    Ok(note)
}

/// What the author may not mean to publish: the note's files, and its quotes from conversations
/// that are not known to be public.
async fn optional_items(ctx: &Ctx, note: &Note) -> Vec<Item> {
    let (body, files) = note.whole();
    let mut forwards = left_out::forwards(&body);
    let public = public_channels(ctx, &forwards).await;
    forwards.retain(|forward| !public.contains(&forward.channel()));

    let quotes = forwards.into_iter().map(Item::quote);
    let files = files.into_iter().map(Item::file);
    let mut seen = HashSet::new();
    quotes
        .chain(files)
        .filter(|item| seen.insert(item.id.clone()))
        .collect()
}

/// Those of the quoted channels that Slack says are public.
async fn public_channels(ctx: &Ctx, forwards: &[Forward]) -> HashSet<ChannelId> {
    let mut seen = HashSet::new();
    let quoted: Vec<ChannelId> = forwards
        .iter()
        .map(Forward::channel)
        .filter(|id| seen.insert(id.clone()))
        .take(MAX_LOOKUPS)
        .collect();
    let answers = join_all(quoted.iter().map(|id| ctx.slack.channel(id))).await;
    answers
        .into_iter()
        .flatten()
        .filter(|channel| channel.is_public())
        .map(|channel| channel.id)
        .collect()
}

/// Shares a note without the `unticked` items. Returns how many of its files cannot be copied.
async fn share(
    ctx: &Ctx,
    author: &Person,
    note: &Note,
    channel: &ChannelId,
    unticked: &HashSet<String>,
) -> Result<usize> {
    let (mut body, mut files) = note.whole();
    let left_out = LeftOut::take(&mut body, &mut files, |id| unticked.contains(id));
    if body.is_empty() && files.is_empty() {
        return Err(refusal!("share-nothing-left"));
    }
    let (_, writing) = tokio::try_join!(
        channels::require_tech(ctx, channel),
        shared_copy::with_parts(ctx, note, body, files)
    )?;

    let key = new_key(ctx, note);
    let copy = CopyMessages::new(ctx.settings().locale, author, note, &writing, &key, channel);
    let first =
        Message::post(key.clone(), channel, copy.first).about(&shared_copy::main_subject(note.id));
    let uploads = share_messages::uploads(note.id, &writing.files, &key, channel);
    let uncopied = writing.files.len() - uploads.len();
    let messages = outbox::enqueue([first].into_iter().chain(copy.pages).chain(uploads));

    let share = Share {
        key,
        channel: channel.clone(),
        writing,
        left_out: left_out.if_any(),
    };
    notes::store::share(ctx, note, share, vec![messages]).await?;
    home::refresh(ctx, &author.id);
    Ok(uncopied)
}

/// The key has the time in it, because a note that is deleted and imported again starts its
/// revisions over, while the outbox remembers its keys.
fn new_key(ctx: &Ctx, note: &Note) -> Key {
    let millis = ctx.now().timestamp_millis();
    let cause = format_args!("{}:{}:{millis}", note.id, note.revision);
    Key::new(shared_copy::KEY_KIND, cause)
}

/// Before an edit is copied to a channel, which may have been shared with another company since.
pub async fn refuse_if_external(ctx: &Ctx, id: &ChannelId) -> Result<()> {
    match ctx.slack.channel(id).await {
        Ok(channel) if channel.is_external() => {
            Err(refusal!("share-now-external", channel = channel.name))
        }
        Ok(_) | Err(SlackError::Rejected(_)) => Ok(()),
        Err(error) => Err(error.into()),
    }
}

/// The writes that make a shared copy read like `writing`. None for a private note.
///
/// The first message is updated in place. The pages after it are deleted and posted again.
pub fn update_copy(ctx: &Ctx, author: &Person, note: &Note, writing: &Writing) -> Vec<Write> {
    let Some((key, channel)) = note.share.as_ref().zip(note.share_channel.as_ref()) else {
        return Vec::new();
    };
    let copy = CopyMessages::new(ctx.settings().locale, author, note, writing, key, channel);
    let old_files = note.files.0.iter();
    let dropped_uploads = old_files
        .filter(|old| writing.files.iter().all(|file| file.id != old.id))
        .map(|file| share_messages::upload_key(key, file));
    let old_pages = shared_copy::pages_subject(note.id);

    let mut writes = Vec::from(outbox::retract_parts(&old_pages, dropped_uploads));
    writes.push(outbox::reword(key, copy.first.clone()));
    let update = Message::update(key, channel, copy.first);
    writes.push(outbox::enqueue([update].into_iter().chain(copy.pages)));
    writes
}
