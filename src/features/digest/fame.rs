//! The hall of fame: the people who shared most in one digest.

use std::{cmp::Reverse, collections::HashMap};

use serde::Serialize;

use super::entry::Entry;
use crate::{i18n::Locale, ids::UserId, t};

const MEDALS: [&str; 3] = ["🥇", "🥈", "🥉"];

#[derive(Serialize)]
pub struct Sharer {
    pub id: UserId,
    pub name: String,
    pub posts: i64,
    pub reactions: i64,
}

/// Ranks by posts, then by reactions, then by who comes first in the digest.
pub(super) fn hall(entries: &[Entry], opted_out: &[UserId]) -> Vec<Sharer> {
    let mut sharers: Vec<Sharer> = Vec::new();
    let mut index_of: HashMap<&UserId, usize> = HashMap::new();
    for Entry { post, .. } in entries {
        let index = *index_of.entry(&post.author).or_insert(sharers.len());
        if index == sharers.len() {
            sharers.push(Sharer {
                id: post.author.clone(),
                name: post.author.to_string(),
                posts: 0,
                reactions: 0,
            });
        }
        sharers[index].posts += 1;
        sharers[index].reactions += post.reactions;
    }
    sharers.retain(|sharer| !opted_out.contains(&sharer.id));
    // The sort is stable, so equals stay in the digest's order.
    sharers.sort_by_key(|sharer| Reverse((sharer.posts, sharer.reactions)));
    sharers.truncate(MEDALS.len());
    sharers
}

/// A line of plain text for each sharer.
pub(super) fn lines(locale: Locale, hall: &[Sharer]) -> Vec<String> {
    let line = |(medal, sharer): (&str, &Sharer)| {
        let words = t!(
            locale,
            "digest-sharer",
            name = &sharer.name,
            posts = sharer.posts
        );
        format!("{medal} {words}")
    };
    MEDALS.into_iter().zip(hall).map(line).collect()
}
