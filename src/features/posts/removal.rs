//! An admin takes a post out of search, the digests and the bot's own messages.

use url::Url;

use crate::{
    clock::Time,
    content::{
        bookmarks,
        notes::{self, Note, shared_copy, store::quotations::REMOVAL_KEY_KIND},
        posts::{
            ContentWithdrawn, Place, State,
            store::{self, tombstones},
            views::action,
        },
    },
    db::{Commit, Write},
    error::Result,
    home,
    ids::{ChannelId, Ts},
    ingress::{Ack, Click, Submission},
    outbox::{self, Key, Message},
    refusal,
    slack::{Content, blocks},
    t,
    workspace::{Ctx, Person, audit::Actor, people},
};

const LINK_FIELD: &str = "link";

/// The button beside a post in a list.
pub(super) async fn remove_listed(ctx: Ctx, admin: Person, click: Click) -> Result<Ack> {
    let place = store::place_of(&ctx.db, click.parse()?).await?;
    let place = place.ok_or_else(|| refusal!("error-stale"))?;
    remove_as(&ctx, &admin, &place).await
}

pub(super) async fn ask_for_link(_: Ctx, admin: Person, _: Click) -> Result<Ack> {
    let locale = admin.locale;
    let about = blocks::words(&t!(locale, "post-remove-about"));
    let link = blocks::input(
        LINK_FIELD,
        &t!(locale, "post-link"),
        blocks::text_input("value", ""),
    );
    Ok(Ack::Open(blocks::form(
        locale,
        action::REMOVE_BY_LINK,
        &t!(locale, "post-remove-title"),
        &t!(locale, "post-remove"),
        vec![about, link.into()],
    )))
}

pub(super) async fn remove_linked(ctx: Ctx, admin: Person, submission: Submission) -> Result<Ack> {
    let place = place_of(submission.modal.form.text(LINK_FIELD))?;
    remove_as(&ctx, &admin, &place).await
}

async fn remove_as(ctx: &Ctx, admin: &Person, place: &Place) -> Result<Ack> {
    remove(ctx, &Actor::Slack(admin.id.clone()), place).await?;
    home::refresh(ctx, &admin.id);
    Ok(Ack::words(t!(admin.locale, "post-removed")))
}

/// A person's own message stays in Slack. A shared note becomes private for good, and its author is
/// told.
pub async fn remove(ctx: &Ctx, actor: &Actor, place: &Place) -> Result<()> {
    let began = ctx.now();
    let (shared_note, is_known) = tokio::try_join!(
        notes::store::find_shared_at(&ctx.db, &place.channel, &place.ts),
        store::is_known(&ctx.db, place)
    )?;
    let bury = tombstones::bury(place, State::Removed);
    let consequences = [
        actor.did("post remove", format!("{} {}", place.channel, place.ts)),
        bookmarks::store::drop_copies_of(place),
        ContentWithdrawn::soon(ctx),
    ];
    match shared_note {
        Some(note) => {
            let mut writes = vec![bury];
            writes.extend(consequences);
            writes.push(tell_author(ctx, &note, began).await?);
            writes.push(notes::store::mark_removed(note.id));
            shared_copy::unshare(ctx, &note, writes).await
        }
        None if is_known => {
            let commit = Commit::new(bury).if_changed_all(consequences);
            ctx.db.commit("remove a post", commit).await.map(drop)
        }
        None => Err(refusal!("post-unknown")),
    }
}

async fn tell_author(ctx: &Ctx, note: &Note, began: Time) -> Result<Write> {
    let author = people::find_as_of(ctx, &note.author, began).await?;
    let words = t!(author.locale, "post-removed-notice", title = &note.title);
    let key = Key::new(
        REMOVAL_KEY_KIND,
        format_args!("{}:{}", note.id, note.revision),
    );
    let notice = Message::post(key, &note.author, Content::words(&words));
    Ok(outbox::enqueue([notice.unless_erased_since(began)]))
}

/// Reads what Slack's "Copy link" gives, such as
/// `https://acme.slack.com/archives/C012AB3CD/p1799000000000100`.
pub fn place_of(link: &str) -> Result<Place> {
    parse_link(link).ok_or_else(|| refusal!("post-bad-link"))
}

fn parse_link(link: &str) -> Option<Place> {
    let url = Url::parse(link.trim().trim_matches(['<', '>'])).ok()?;
    let mut path = url.path_segments()?;
    path.find(|segment| *segment == "archives")?;
    let channel = path.next()?;
    let digits = path.next()?.strip_prefix('p')?;
    digits.parse::<u64>().ok()?;
    let (seconds, micros) = digits.split_at_checked(digits.len().checked_sub(6)?)?;
    Some(Place {
        channel: ChannelId::from(channel),
        ts: Ts(format!("{seconds}.{micros}")),
    })
}
