use serde_json::json;

use super::{Output, actor, member_id, open};
use crate::{
    clock::rfc3339,
    error::Result,
    features::search::{Hit, MAX_RESULTS, Query, find},
    ids::UserId,
    slack::markup::shorten,
    workspace::{Role, people},
};

#[derive(clap::Args)]
pub struct Args {
    /// Every word must be there, in any order
    #[arg(required = true)]
    words: Vec<String>,
    /// The member who searches; only what they may see is found
    #[arg(long, value_parser = member_id)]
    user: UserId,
    /// How many of the best matches to show
    #[arg(long, default_value_t = 10, value_parser = clap::value_parser!(u16).range(1..=MAX_RESULTS as i64))]
    limit: u16,
}

/// Someone whom neither Slack nor the database can vouch for might be a guest, and finds only their
/// own things.
pub async fn run(args: Args, out: Output) -> Result<()> {
    let query = Query::parse(&args.words.join(" "))?;
    let ctx = open().await?;
    // Until a pod has served, the workspace is unknown, and everyone would be stored as an outsider
    // to it.
    let person = if ctx.identity.team.0.is_empty() {
        people::stand_in(&ctx, &args.user, Role::Guest)
    } else {
        people::find(&ctx, &args.user).await?
    };
    if person.role < Role::Member && !ctx.settings().tech_channels.is_empty() {
        out.warn(&format!(
            "{} is not known as a full member, so what others shared may be left out.",
            args.user
        ));
    }
    let (hits, _) = tokio::try_join!(
        find(&ctx, &person, &query, args.limit.into()),
        ctx.db.run(actor().did("notes search", &args.user.0))
    )?;
    let entry = |hit: &Hit| {
        json!({
            "title": hit.found.title,
            "excerpt": hit.excerpt.to_string(),
            "kind": kind(hit),
            "tags": hit.found.tags.0,
            "author": hit.found.author,
            "channel": hit.found.channel,
            "at": rfc3339(hit.found.at, &person.zone),
            "link": hit.link,
        })
    };
    let rows = hits.iter().map(|hit| {
        let (date, excerpt) = (person.zone.date(hit.found.at), hit.excerpt.to_string());
        [
            kind(hit).into(),
            date.to_string(),
            shorten(&hit.found.title, 50).into(),
            shorten(&excerpt, 100).into(),
        ]
    });
    out.table(
        &hits.iter().map(entry).collect::<Vec<_>>(),
        ["KIND", "DATE", "TITLE", "EXCERPT"],
        rows,
    )
}

fn kind(hit: &Hit) -> &'static str {
    match (hit.found.bookmark, hit.found.note) {
        (Some(_), _) => "bookmark",
        (None, Some(_)) => "note",
        (None, None) => "post",
    }
}
