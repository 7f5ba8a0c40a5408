//! The hall of fame, and each person's choice to stay out of it.

use std::{cmp::Reverse, collections::HashMap};

use serde::Serialize;
use slack_morphism::prelude::SlackBlock;

use super::{action, edition::Entry};
use crate::{
    db::Conn,
    error::Result,
    features::posts,
    home,
    i18n::Locale,
    ids::UserId,
    ingress::{Ack, Click},
    slack::blocks,
    sql, t,
    workspace::{Ctx, Person},
};

const MEDALS: [&str; 3] = ["🥇", "🥈", "🥉"];

#[derive(Serialize)]
pub struct Sharer {
    pub id: UserId,
    pub name: String,
    pub posts: i64,
    pub reactions: i64,
}

pub(super) async fn opted_out(db: &Conn) -> Result<Vec<UserId>> {
    db.values(sql!(
        "SELECT person FROM preferences WHERE NOT hall_of_fame"
    ))
    .await
}

/// By posts, then by reactions, then by who comes first in the digest.
pub(super) fn hall(entries: &[Entry], opted_out: &[UserId]) -> Vec<Sharer> {
    let mut sharers: HashMap<&UserId, (usize, Sharer)> = HashMap::new();
    for (position, Entry { post, .. }) in entries.iter().enumerate() {
        let newcomer = || Sharer {
            id: post.author.clone(),
            name: post.author.to_string(),
            posts: 0,
            reactions: 0,
        };
        let (_, sharer) = sharers
            .entry(&post.author)
            .or_insert_with(|| (position, newcomer()));
        sharer.posts += 1;
        sharer.reactions += post.reactions;
    }
    for person in opted_out {
        sharers.remove(person);
    }
    let mut ranked: Vec<_> = sharers.into_values().collect();
    ranked.sort_by_key(|(position, sharer)| (Reverse((sharer.posts, sharer.reactions)), *position));
    ranked
        .into_iter()
        .take(MEDALS.len())
        .map(|(_, sharer)| sharer)
        .collect()
}

/// Plain text.
pub(super) fn lines(locale: Locale, hall: &[Sharer]) -> Vec<String> {
    let line = |(medal, sharer): (&&str, &Sharer)| {
        format!(
            "{medal} {}",
            t!(
                locale,
                "digest-sharer",
                name = &sharer.name,
                posts = sharer.posts
            )
        )
    };
    MEDALS.iter().zip(hall).map(line).collect()
}

/// For Home.
pub fn switch_block(locale: Locale, on: bool) -> SlackBlock {
    let label = t!(locale, if on { "fame-leave" } else { "fame-join" });
    let status = t!(locale, if on { "fame-is-on" } else { "fame-is-off" });
    blocks::section_with(&status, blocks::button(&label, action::HALL_OF_FAME, !on))
}

pub(super) async fn switch(ctx: Ctx, person: Person, click: Click) -> Result<Ack> {
    let choose = sql!(
        "INSERT INTO preferences (person, hall_of_fame) SELECT $1, $2 WHERE $3
         ON CONFLICT (person) DO UPDATE SET hall_of_fame = $2",
        person.id,
        click.parse::<bool>()?,
        person.not_erased()
    );
    ctx.db
        .atomically(choose, [posts::after_withdrawal(&ctx)?])
        .await?;
    home::refresh(&ctx, &person.id);
    Ok(Ack::Done)
}
