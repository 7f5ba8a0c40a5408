//! One digest's content: its posts in order, and who wrote them.

use std::{cmp::Reverse, collections::HashMap};

use serde::Serialize;

use super::fame::{self, Sharer};
use crate::{
    clock::Time,
    db::{Conn, Sql, erasure},
    error::Result,
    features::posts::{self, Post},
    i18n::Locale,
    ids::{ChannelId, UserId},
    slack::markup::{Names, shorten},
    sql, t,
    workspace::{Ctx, people},
};

/// With the lengths below, these keep any message within Slack's 50 blocks and its limit on their
/// size.
const ON_TOP: usize = 10;
const ON_A_PAGE: usize = 12;
const TITLE_CHARS: usize = 80;
const EXCERPT_CHARS: usize = 160;
const NAME_CHARS: usize = 40;

#[derive(Serialize)]
pub struct Edition {
    pub starts_at: Time,
    pub ends_at: Time,
    pub hall_of_fame: Vec<Sharer>,
    /// In the order in which Slack shows them.
    pub posts: Vec<Entry>,
}

#[derive(Clone, Serialize)]
pub struct Entry {
    #[serde(flatten)]
    pub post: Post,
    pub author_name: String,
    pub channel_name: String,
    pub link: String,
}

impl Edition {
    /// `posts` are in order. Nothing is asked of Slack: an author whom SQL does not know appears by
    /// id.
    pub(super) async fn of(
        ctx: &Ctx,
        starts_at: Time,
        ends_at: Time,
        mut posts: Vec<Post>,
    ) -> Result<Self> {
        let authors = authors(&posts);
        let (known, channels, modest, leaving) = tokio::try_join!(
            people::known(ctx, &authors),
            ctx.db
                .all::<(ChannelId, String)>(sql!("SELECT channel, name FROM tech_channels")),
            fame::opted_out(&ctx.db),
            being_erased(&ctx.db, &authors)
        )?;
        posts.retain(|post| !leaving.contains(&post.author));
        let channels: HashMap<_, _> = channels.into_iter().collect();
        let entry = |post: Post| Entry {
            author_name: post.author.to_string(),
            channel_name: channels
                .get(&post.channel)
                .cloned()
                .unwrap_or_else(|| post.channel.to_string()),
            link: ctx.identity.permalink(&post.channel, &post.ts, None),
            post,
        };
        let posts: Vec<Entry> = posts.into_iter().map(entry).collect();
        let mut edition = Self {
            starts_at,
            ends_at,
            hall_of_fame: fame::hall(&posts, &modest),
            posts,
        };
        edition.name(
            &known
                .into_iter()
                .map(|(id, person)| (id, person.name))
                .collect(),
        );
        Ok(edition)
    }

    /// Whether nothing in it has been taken back since it was read. Ask in the transaction that
    /// queues its messages: an author's erasure then waits for that transaction, and has them
    /// redrawn.
    pub(super) async fn is_current(&self, tx: &Conn) -> Result<bool> {
        let listed = || self.posts.iter().map(|entry| &entry.post);
        if !being_erased(tx, &authors(listed())).await?.is_empty() {
            return Ok(false);
        }
        let now = posts::store::select(
            tx,
            sql!("posts.id IN $1", Sql::list(listed().map(|post| post.id))),
        )
        .await?;
        let revisions: HashMap<_, _> = now.iter().map(|post| (post.id, &post.revision)).collect();
        let modest = fame::opted_out(tx).await?;
        Ok(
            listed().all(|post| revisions.get(&post.id) == Some(&&post.revision))
                && !modest.iter().any(|person| self.honours(person)),
        )
    }

    /// Whether the hall of fame names them.
    pub(super) fn honours(&self, person: &UserId) -> bool {
        self.hall_of_fame.iter().any(|sharer| sharer.id == *person)
    }

    pub(super) fn name(&mut self, names: &Names) {
        let entries = self
            .posts
            .iter_mut()
            .map(|entry| (&entry.post.author, &mut entry.author_name));
        for (id, shown) in entries.chain(
            self.hall_of_fame
                .iter_mut()
                .map(|sharer| (&sharer.id, &mut sharer.name)),
        ) {
            if let Some(name) = names.get(id) {
                *shown = shorten(name, NAME_CHARS).into_owned();
            }
        }
    }

    /// The first message's entries, then those of each message in its thread.
    pub(super) fn pages(&self) -> impl Iterator<Item = &[Entry]> {
        let (top, rest) = self.posts.split_at(self.posts.len().min(ON_TOP));
        [top].into_iter().chain(rest.chunks(ON_A_PAGE))
    }

    /// "Jan 4, 2027 – Jan 11, 2027 · 23 posts from 9 people"
    pub(super) fn summary(&self, ctx: &Ctx, locale: Locale) -> String {
        let people = authors(self.posts.iter().map(|entry| &entry.post)).len();
        let period = period(ctx, locale, self.starts_at, self.ends_at);
        t!(
            locale,
            "digest-summary",
            period = period,
            posts = self.posts.len(),
            people = people
        )
    }
}

async fn being_erased(db: &Conn, people: &[UserId]) -> Result<Vec<UserId>> {
    let staying = erasure::none_since(sql!("listed.value"), sql!(":now"));
    db.values(sql!(
        "SELECT value FROM $1 AS listed WHERE NOT $2",
        Sql::numbered(people),
        staying
    ))
    .await
}

pub(super) fn period(ctx: &Ctx, locale: Locale, starts_at: Time, ends_at: Time) -> String {
    let day = |time| locale.date(ctx.settings().zone.date(time));
    format!("{} – {}", day(starts_at), day(ends_at))
}

pub(super) fn authors<'a>(posts: impl IntoIterator<Item = &'a Post>) -> Vec<UserId> {
    let distinct: std::collections::HashSet<_> =
        posts.into_iter().map(|post| &post.author).collect();
    distinct.into_iter().cloned().collect()
}

/// The best of all channels first, then the rest; each part by channel, and each channel by rank.
pub(super) fn arrange(mut posts: Vec<Post>) -> Vec<Post> {
    rank(&mut posts);
    let mut rest = posts.split_off(posts.len().min(ON_TOP));
    group_by_channel(&mut posts, |post| &post.channel);
    group_by_channel(&mut rest, |post| &post.channel);
    posts.extend(rest);
    posts
}

pub(super) fn rank(posts: &mut [Post]) {
    posts.sort_by_key(|post| {
        (
            Reverse(post.reactions + post.replies),
            post.posted_at,
            post.id,
        )
    });
}

/// Channels come in the order of their first item, and keep the order of their items.
pub(super) fn group_by_channel<T>(items: &mut [T], channel: impl Fn(&T) -> &ChannelId) {
    let mut firsts: HashMap<ChannelId, usize> = HashMap::new();
    for (index, item) in items.iter().enumerate() {
        firsts.entry(channel(item).clone()).or_insert(index);
    }
    items.sort_by_key(|item| firsts[channel(item)]);
}

impl Entry {
    /// The title, and what the excerpt adds to it. A title cut in mid-word gives that word back to
    /// the excerpt.
    pub(super) fn headline(&self, locale: Locale) -> (String, String) {
        let (title, excerpt) = (shorten(&self.post.title, TITLE_CHARS), &self.post.excerpt);
        let (opening, ellipsis) = match title.strip_suffix('…') {
            Some(cut) => (cut.rsplit_once(' ').map_or(cut, |(words, _)| words), "…"),
            None => (&*title, ""),
        };
        let rest = match excerpt.strip_prefix(opening).map(str::trim_start) {
            Some("") => String::new(),
            Some(rest) => format!("{ellipsis}{rest}"),
            None => excerpt.clone(),
        };
        let title = if title.is_empty() {
            t!(locale, "digest-untitled")
        } else {
            format!("{opening}{ellipsis}")
        };
        (title, shorten(&rest, EXCERPT_CHARS).into_owned())
    }

    /// "mina · 👍 3 · 💬 2"
    pub(super) fn byline(&self) -> String {
        let numbers = [("👍", self.post.reactions), ("💬", self.post.replies)];
        let numbers = numbers
            .into_iter()
            .filter(|(_, count)| *count > 0)
            .map(|(sign, count)| format!("{sign} {count}"));
        [self.author_name.clone()]
            .into_iter()
            .chain(numbers)
            .collect::<Vec<_>>()
            .join(" · ")
    }
}
