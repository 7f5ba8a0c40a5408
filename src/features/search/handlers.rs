//! `/til search`, the box on Home, and opening a result.

use slack_morphism::prelude::SlackBlock;

use super::{Query, action, find, query::MAX_QUERY_CHARS, views};
use crate::{
    error::Result,
    features::{archive, til},
    home,
    ingress::{Ack, Click, Command},
    refusal,
    slack::{Content, blocks, markup::Markdown},
    t,
    workspace::{Ctx, Person, people},
};

const RESULTS_IN_A_REPLY: usize = 10;
const RESULTS_ON_HOME: usize = 25;

pub async fn command(ctx: Ctx, person: Person, command: Command) -> Result<Ack> {
    let typed = Markdown::from_mrkdwn(command.split().1);
    let words = typed.plain_text(&people::names(&ctx, &typed.mentions()).await?);
    let mut view = results(&ctx, &person, &words, RESULTS_IN_A_REPLY).await?;
    view.extend(til::offer_to_save(&person, &command));
    Ok(Ack::Tell(Content::new(
        &t!(person.locale, "search-summary"),
        view,
    )))
}

pub async fn enter(ctx: Ctx, person: Person, click: Click) -> Result<Ack> {
    // One letter too many is kept, so that the tab says why it refuses.
    let typed: String = click
        .value
        .trim()
        .chars()
        .take(MAX_QUERY_CHARS + 1)
        .collect();
    home::go(&ctx, &person, &click, archive::place_for(&typed)).await
}

pub async fn results_on_home(ctx: &Ctx, person: &Person, words: &str) -> Result<Vec<SlackBlock>> {
    results(ctx, person, words, RESULTS_ON_HOME).await
}

/// A query that is refused gets the reason in place of results, so that the box or the offer to
/// save stays.
async fn results(ctx: &Ctx, person: &Person, words: &str, limit: usize) -> Result<Vec<SlackBlock>> {
    match Query::parse(words) {
        Ok(query) => Ok(views::results(
            person,
            words,
            &find::find(ctx, person, &query, limit + 1).await?,
            limit,
        )),
        Err(refused) => Ok(vec![blocks::words(&refused.explain(person.locale))]),
    }
}

/// The button's value is `ID` or `ID PAGE`.
pub async fn open(ctx: Ctx, person: Person, click: Click) -> Result<Ack> {
    let mut parts = click.value.split(' ');
    let id = parts
        .next()
        .and_then(|id| id.parse().ok())
        .ok_or_else(|| refusal!("error-stale"))?;
    let page = parts.next().and_then(|page| page.parse().ok());
    let note = find::readable_note(&ctx, &person, id)
        .await?
        .ok_or_else(|| refusal!("search-note-closed"))?;
    let modal = til::reader(&ctx, &person, &note, page.unwrap_or_default(), action::OPEN).await?;
    Ok(if page.is_some() {
        Ack::Redraw(modal)
    } else {
        Ack::Open(modal)
    })
}
