//! An admin takes a shared item out of search, the digests and the bot's own posts.

use chrono::TimeDelta;
use slack_morphism::prelude::SlackBlockButtonElement;
use url::Url;

use super::{Place, PostId, after_withdrawal, post::State, store};
use crate::{
    error::Result,
    features::{
        archive,
        til::{self, NoteId},
    },
    home,
    i18n::Locale,
    ids::{ChannelId, Ts},
    ingress::{Ack, Click, Submission},
    outbox::{self, Key, Message},
    refusal,
    slack::{Content, blocks},
    sql, t,
    workspace::{Ctx, Person, audit::Actor, people},
};

pub const REMOVE: &str = "posts:remove";
pub const BY_LINK: &str = "posts:remove-by-link";
const LINK_FIELD: &str = "link";
const HISTORY_LAGS_AT_MOST: TimeDelta = TimeDelta::minutes(1);

/// For admins, beside a post in a list.
pub fn remove_button(locale: Locale, id: PostId) -> SlackBlockButtonElement {
    blocks::confirmed(
        locale,
        blocks::button(&t!(locale, "post-remove"), REMOVE, id),
        &t!(locale, "post-remove-about"),
    )
}

pub(super) async fn press(ctx: Ctx, person: Person, click: Click) -> Result<Ack> {
    let place = sql!(
        "SELECT channel, ts FROM posts WHERE id = $1",
        click.parse::<PostId>()?
    );
    let (channel, ts) = ctx
        .db
        .first(place)
        .await?
        .ok_or_else(|| refusal!("error-stale"))?;
    remove_as(&ctx, &person, &Place { channel, ts }).await
}

pub(super) async fn ask_for_link(_: Ctx, person: Person, _: Click) -> Result<Ack> {
    let locale = person.locale;
    let link = blocks::input(
        LINK_FIELD,
        &t!(locale, "post-link"),
        blocks::text_input("value", ""),
    );
    let view = vec![blocks::words(&t!(locale, "post-remove-about")), link.into()];
    Ok(Ack::Open(blocks::form(
        locale,
        BY_LINK,
        &t!(locale, "post-remove-title"),
        &t!(locale, "post-remove"),
        view,
    )))
}

pub(super) async fn submit_link(ctx: Ctx, person: Person, submission: Submission) -> Result<Ack> {
    remove_as(
        &ctx,
        &person,
        &place_of(submission.modal.form.text(LINK_FIELD))?,
    )
    .await
}

async fn remove_as(ctx: &Ctx, admin: &Person, place: &Place) -> Result<Ack> {
    remove(ctx, &Actor::Slack(admin.id.clone()), place).await?;
    home::refresh(ctx, &admin.id);
    Ok(Ack::words(t!(admin.locale, "post-removed")))
}

/// A person's own message stays in Slack. A shared TIL becomes private for good, and its author is
/// told.
pub async fn remove(ctx: &Ctx, actor: &Actor, place: &Place) -> Result<()> {
    let began = ctx.now();
    let shared = til::store::select(
        &ctx.db,
        sql!(
            "share_channel = $1 AND share_ts = $2",
            place.channel,
            place.ts
        ),
    );
    let known = sql!(
        "SELECT EXISTS (SELECT 1 FROM posts WHERE channel = $1 AND ts = $2)",
        place.channel,
        place.ts
    );
    let (mut shared, known) = tokio::try_join!(shared, ctx.db.value::<bool>(known))?;
    let mut statements = store::bury(place, State::Removed);
    statements.push(actor.did("post remove", format!("{} {}", place.channel, place.ts)));
    statements.extend([archive::drop_copies_of(place), after_withdrawal(ctx)?]);
    match shared.pop() {
        Some(note) => {
            let author = people::find_as_of(ctx, &note.author, began).await?;
            let notice = Content::words(&t!(
                author.locale,
                "post-removed-notice",
                title = &note.title
            ));
            let key = Key::new("removed", format_args!("{}:{}", note.id, note.revision));
            statements.extend(outbox::enqueue_legacy([Message::post(
                key,
                &note.author,
                notice,
            )
            .unless_erased_since(began)]));
            statements.push(sql!(
                "INSERT INTO removed_notes SELECT $1 WHERE :changed ON CONFLICT DO NOTHING",
                note.id
            ));
            til::share::unshare(ctx, &note, statements).await
        }
        None if known => store::commit(ctx, statements).await.map(drop),
        None => Err(refusal!("post-unknown")),
    }
}

/// Before a note is shared. Neither editing it nor importing it again undoes its removal.
pub async fn refuse_if_removed(ctx: &Ctx, note: NoteId) -> Result<()> {
    let removed = sql!(
        "SELECT EXISTS (SELECT 1 FROM removed_notes WHERE note = $1)",
        note
    );
    if ctx.db.value(removed).await? {
        Err(refusal!("post-removed-for-good"))
    } else {
        Ok(())
    }
}

/// For a condition on a table with a message's `channel` and `ts`: whether an admin has removed
/// that message.
pub const IS_REMOVED: &str =
    "(channel, ts) IN (SELECT channel, ts FROM posts WHERE state = 'removed')";

/// Slack's own admins can delete the bot's copy of a note, which then is shared no longer.
///
/// Unsharing cannot be undone, so absence from history counts only for a copy that had long been
/// there, and once its channel has been read whole.
pub async fn unshare_deleted_copies(ctx: &Ctx) -> Result<()> {
    let orphaned = sql!(
        "(share_channel, share_ts) IN (
             SELECT channel, ts FROM posts WHERE state IN ('missing', 'deleted') AND (state = 'deleted' OR (
                 stored_at > posted_at + $1 AND EXISTS (SELECT 1 FROM tech_channels
                     WHERE tech_channels.channel = posts.channel AND closed_at IS NULL AND read_at >= posts.stored_at))))",
        HISTORY_LAGS_AT_MOST
    );
    for note in til::store::select(&ctx.db, orphaned).await? {
        til::share::unshare(ctx, &note, Vec::new()).await?;
    }
    Ok(())
}

/// Reads what Slack's "Copy link" gives: `https://acme.slack.com/archives/C012AB3CD/p1799000000000100`.
pub fn place_of(link: &str) -> Result<Place> {
    let read = || {
        let url = Url::parse(link.trim().trim_matches(['<', '>'])).ok()?;
        let mut path = url
            .path_segments()?
            .skip_while(|segment| *segment != "archives")
            .skip(1);
        let (channel, digits) = (path.next()?, path.next()?.strip_prefix('p')?);
        let (seconds, micros) = digits.split_at_checked(digits.len().checked_sub(6)?)?;
        digits.parse::<u64>().ok()?;
        Some(Place {
            channel: ChannelId::from(channel),
            ts: Ts(format!("{seconds}.{micros}")),
        })
    };
    read().ok_or_else(|| refusal!("post-bad-link"))
}
