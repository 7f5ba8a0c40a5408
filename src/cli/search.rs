use std::{pin::pin, time::Duration};

use indicatif::{ProgressBar, ProgressFinish};
use serde_json::{Value, json};

use super::{Output, actor, member_id, open};
use crate::{
    clock::rfc3339,
    error::Result,
    features::search::{Freshness, Hit, Match, Question, Search},
    ids::UserId,
    slack::markup::shorten,
    workspace::{Ctx, Person, Role, people},
};

const MAX_RESULTS: i64 = 1000;
/// Quicker work shows no progress.
pub(super) const REDRAW_EVERY: Duration = Duration::from_millis(500);

#[derive(clap::Args)]
pub struct Args {
    /// Words, a question or a pasted message, with any of "phrase", #tag, from:NAME, in:CHANNEL,
    /// after:DAY and before:DAY. Put words that start with a dash last, after --
    #[arg(required = true)]
    words: Vec<String>,
    /// The member who searches; only what they may see is found
    #[arg(long, value_parser = member_id)]
    user: UserId,
    /// Find only what has every word, and correct no typo
    #[arg(long)]
    all_words: bool,
    /// How many of the best matches to show
    #[arg(long, default_value_t = 10)]
    #[arg(value_parser = clap::value_parser!(u16).range(1..=MAX_RESULTS))]
    limit: u16,
}

pub async fn run(args: Args, out: Output) -> Result<()> {
    let ctx = open().await?;
    let person = searcher(&ctx, &args.user).await?;
    if person.role < Role::Member && !ctx.settings().tech_channels.is_empty() {
        out.warn(&format!(
            "{} is not known as a full member, so what others shared may be left out.",
            args.user
        ));
    }
    let question = Question {
        typed: &args.words.join(" "),
        all_words: args.all_words,
        offset: 0,
        limit: args.limit.into(),
    };
    let search = Search::for_command();
    let page = with_progress(&search, search.find(&ctx, &person, question)).await?;
    let audit_line = actor().did("notes search", &args.user.0);
    ctx.db.execute("record a search", audit_line).await?;

    if page.freshness != Freshness::Current {
        out.warn("Some results may be missing. Run `tilbot index` to see why.");
    }
    for correction in &page.corrections {
        out.warn(&format!(
            "Nothing has \"{}\", so \"{}\" was searched for.",
            correction.typed, correction.searched
        ));
    }
    let entries: Vec<Value> = page.hits.iter().map(|hit| entry(&person, hit)).collect();
    let rows = page.hits.iter().map(|hit| row(&person, hit));
    out.table(&entries, ["KIND", "DATE", "TITLE", "EXCERPT"], rows)
}

/// Someone whom neither Slack nor the database can vouch for might be a guest, and finds only their
/// own things.
async fn searcher(ctx: &Ctx, id: &UserId) -> Result<Person> {
    // Until a pod has served, the workspace is unknown, and everyone would be stored as an outsider
    // to it.
    if ctx.identity.team.0.is_empty() {
        return Ok(people::stand_in(ctx, id, Role::Guest));
    }
    people::find(ctx, id).await
}

fn entry(person: &Person, hit: &Hit) -> Value {
    json!({
        // A string, because many readers of JSON would round a number this large.
        "id": hit.item.id.to_string(),
        "kind": hit.item.kind,
        "match": hit.matched.to_string(),
        "title": hit.title,
        "excerpt": hit.excerpt.text,
        "tags": hit.tags,
        "author": hit.author,
        "channel": hit.channel,
        "at": rfc3339(hit.at, &person.zone),
        "link": hit.link,
        "bookmarked": hit.bookmark.is_some(),
    })
}

fn row(person: &Person, hit: &Hit) -> [String; 4] {
    let kind = match hit.matched {
        Match::AllWords => hit.item.kind.to_string(),
        Match::SomeWords => format!("{} (partial)", hit.item.kind),
        Match::Meaning => format!("{} (by meaning)", hit.item.kind),
    };
    [
        kind,
        person.zone.date(hit.at).to_string(),
        shorten(&hit.title, 50).into(),
        shorten(&hit.excerpt.text, 100).into(),
    ]
}

/// Shows on a terminal how far the index has come, until `work` is done.
pub(super) async fn with_progress<T>(search: &Search, work: impl Future<Output = T>) -> T {
    let spinner = ProgressBar::new_spinner().with_finish(ProgressFinish::AndClear);
    let mut work = pin!(work);
    loop {
        if let Ok(done) = tokio::time::timeout(REDRAW_EVERY, &mut work).await {
            return done;
        }
        spinner.set_message(match search.documents() {
            0 => "Waiting for the search index".to_owned(),
            documents => format!("Indexing: {documents} documents so far"),
        });
        spinner.tick();
    }
}
