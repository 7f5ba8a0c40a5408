//! `/til search`, the box on Home, and opening a result.

use std::sync::Arc;

use slack_morphism::prelude::SlackBlock;

use super::{
    Question, Search, action, operators, store,
    views::{self, Asked, Surface},
};
use crate::{
    content::{
        bookmarks::views::archive_tagged,
        notes::{
            self, NoteId,
            views::{Reading, offer_to_save, reader},
        },
        visibility::Viewer,
    },
    error::{Error, Result},
    home::{self, Place},
    ingress::{Ack, Click, Command},
    refusal,
    slack::{Content, blocks, markup::Markdown},
    t,
    workspace::{Ctx, Person},
};

pub async fn command(
    search: Arc<Search>,
    ctx: Ctx,
    person: Person,
    command: Command,
) -> Result<Ack> {
    let (_, mrkdwn) = command.split();
    let asked = Asked::first_page(&operators::from_mrkdwn(&ctx, mrkdwn).await?);
    let mut view = results(&search, &ctx, &person, &asked, Surface::Reply).await?;
    view.extend(offer_to_save(&person, &command));
    Ok(Ack::Tell(reply(&person, view)))
}

pub async fn turn_page(search: Arc<Search>, ctx: Ctx, person: Person, click: Click) -> Result<Ack> {
    let view = results(&search, &ctx, &person, &click.parse()?, Surface::Reply).await?;
    Ok(Ack::Replace(reply(&person, view)))
}

fn reply(person: &Person, view: Vec<SlackBlock>) -> Content {
    Content::new(&t!(person.locale, "search-summary"), view)
}

/// The box leads to the archive if it is empty or holds a lone `#tag`, and otherwise to results.
pub async fn enter(ctx: Ctx, person: Person, click: Click) -> Result<Ack> {
    let asked = Asked::first_page(&click.value);
    let tag = lone_tag(&asked.typed);
    let place = if asked.typed.is_empty() || tag.is_some() {
        archive_tagged(tag.as_deref())
    } else {
        Place {
            tab: action::TAB.into(),
            state: asked.to_string(),
        }
    };
    home::go(&ctx, &person, &click, place).await
}

fn lone_tag(typed: &str) -> Option<String> {
    if !typed.starts_with('#') || typed.contains(char::is_whitespace) {
        return None;
    }
    Markdown::from_plain(typed).tags().pop()
}

pub async fn draw_results(
    search: Arc<Search>,
    ctx: Ctx,
    person: Person,
    state: String,
) -> Result<Vec<SlackBlock>> {
    let asked: Asked = state.parse().unwrap_or_default();
    let mut view = views::top_of_home(person.locale, &asked);
    view.extend(results(&search, &ctx, &person, &asked, Surface::Home).await?);
    Ok(view)
}

/// A query that is refused gets the reason in place of results, so that the box or the offer to
/// save stays.
async fn results(
    search: &Search,
    ctx: &Ctx,
    person: &Person,
    asked: &Asked,
    surface: Surface,
) -> Result<Vec<SlackBlock>> {
    let question = Question {
        typed: &asked.typed,
        all_words: false,
        offset: usize::from(asked.page) * surface.page_size(),
        limit: surface.page_size(),
    };
    match search.find(ctx, person, question).await {
        Ok(page) => Ok(views::results(person, asked, &page, surface)),
        Err(refused @ Error::Refused { .. }) => {
            Ok(vec![blocks::words(&refused.explain(person.locale))])
        }
        Err(fault) => Err(fault),
    }
}

/// The button's value is `ID`, or `ID PAGE` within a modal.
pub async fn open(search: Arc<Search>, ctx: Ctx, person: Person, click: Click) -> Result<Ack> {
    let (id, page) = click.value.split_once(' ').unwrap_or((&click.value, ""));
    let id: NoteId = id.parse().map_err(|_| refusal!("error-stale"))?;
    let page: Option<usize> = page.parse().ok();
    let viewer = Viewer::of(&ctx, &person).await;
    let note = store::readable_note(&ctx.db, &viewer, id).await?;
    let note = note.ok_or_else(|| refusal!("search-note-closed"))?;

    let (reading, related) = tokio::join!(
        Reading::load(&ctx, &person, &note),
        related_notes(search, ctx.clone(), person.clone(), id)
    );
    let shown_page = page.unwrap_or_default();
    let mut modal = reader(person.locale, &reading?, shown_page, notes::action::READ);
    modal.blocks.extend(related);
    Ok(match page {
        Some(_) => Ack::Redraw(modal),
        None => Ack::Open(modal),
    })
}

pub async fn related_notes(
    search: Arc<Search>,
    ctx: Ctx,
    person: Person,
    note: NoteId,
) -> Vec<SlackBlock> {
    views::related(person.locale, &search.related(&ctx, &person, note).await)
}
