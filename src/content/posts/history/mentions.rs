//! Putting names in place of the ids of mentioned people.

use crate::{
    content::{
        notes::Writing,
        posts::{
            Arrival, Origin, Place,
            store::text::{self, Source, Unnamed},
        },
    },
    error::Result,
    ids::UserId,
    outbox::{Budget, paced},
    slack::{SlackError, markup::Names},
    workspace::{Ctx, people},
};

const POSTS_PER_PAGE: u64 = 200;

/// Rewrites the titles and excerpts of the posts that were stored without names.
pub async fn name_mentions(ctx: &Ctx) -> Result<()> {
    let mut before = None;
    loop {
        let posts = text::unnamed(&ctx.db, before, POSTS_PER_PAGE).await?;
        let Some(last) = posts.last() else {
            return Ok(());
        };
        before = Some((last.posted_at, last.ts.clone()));
        let mentioned = posts.iter().flat_map(|post| post.body.mentions()).collect();
        let names = names(ctx, mentioned).await?;
        let named = posts
            .into_iter()
            .map(|post| with_names(post, &names))
            .collect();
        text::save(ctx, named, Source::Table).await?;
    }
}

fn with_names(post: Unnamed, names: &Names) -> Arrival {
    Arrival {
        place: Place {
            channel: post.channel,
            ts: post.ts,
        },
        version: post.version,
        origin: Origin::Typed(post.author),
        writing: Writing::new(post.body, Vec::new(), names.clone()),
        file_names: post.file_names,
        counts: post.counts,
        named: true,
    }
}

/// Asks Slack, at a job's pace, about those whom the database does not know. Whoever Slack will not
/// name is left out.
pub async fn names(ctx: &Ctx, mut ids: Vec<UserId>) -> Result<Names> {
    ids.sort();
    ids.dedup();
    let mut names = people::known_names(ctx, &ids).await?;
    if !ctx.slack.has_token() {
        return Ok(names);
    }
    ids.retain(|id| !names.contains_key(id));
    for id in ids {
        match paced(ctx, Budget::People, || ctx.slack.user(&id)).await {
            Ok(user) => _ = names.insert(id, people::name_of(ctx, &user).await?),
            // Other apps put all kinds of ids in mentions.
            Err(error) if matches!(error.cause(), Some(SlackError::Rejected(_))) => {}
            Err(error) => return Err(error),
        }
    }
    Ok(names)
}
