//! Reading a note whole, in a modal.

use slack_morphism::prelude::*;

use super::{Note, action, store};
use crate::{
    error::Result,
    ingress::{Ack, Click},
    refusal,
    slack::blocks::{self, Span},
    t,
    workspace::{Ctx, Person, people},
};

/// A view holds 250 kB, and styled text can take many bytes a character.
const CHARS_ON_A_PAGE: usize = 6000;
const MOST_FILES_LISTED: usize = 20;

/// The button's value is `ID` or `ID PAGE`.
pub async fn open(ctx: Ctx, person: Person, click: Click) -> Result<Ack> {
    let (id, page) = click
        .value
        .split_once(' ')
        .map_or((&*click.value, None), |(id, page)| (id, page.parse().ok()));
    let note = store::own_finished(
        &ctx.db,
        &person.id,
        id.parse().map_err(|_| refusal!("error-stale"))?,
    )
    .await?;
    let modal = reader(&ctx, &person, &note, page.unwrap_or_default(), action::OPEN).await?;
    Ok(if page.is_some() {
        Ack::Redraw(modal)
    } else {
        Ack::Open(modal)
    })
}

/// One page of a note that `person` may read. `turn` is the action that gets `ID PAGE` from the
/// page buttons.
pub async fn reader(
    ctx: &Ctx,
    person: &Person,
    note: &Note,
    page: usize,
    turn: &str,
) -> Result<SlackModalView> {
    let (body, files) = if note.author == person.id {
        note.whole()
    } else {
        (note.body.clone(), Vec::new())
    };
    let (locale, names) = (person.locale, people::names(ctx, &body.mentions()).await?);
    let pages = body.to_pages(&names, CHARS_ON_A_PAGE);
    let (last, mut view) = (pages.len().saturating_sub(1), Vec::new());
    let page = page.min(last);
    if note.title != note.body.title(&names) {
        view.push(blocks::rich([Span::Bold(&note.title)]));
    }
    view.extend(pages.into_iter().nth(page).map(SlackBlock::from));
    // The files of a DM open for the author alone; others find them under the shared copy.
    for file in files.iter().take(MOST_FILES_LISTED) {
        let name = file
            .permalink
            .as_ref()
            .map_or(Span::Plain(&file.name), |url| Span::Link {
                url,
                label: &file.name,
            });
        view.push(blocks::rich([Span::Plain("📎 "), name]));
    }
    let button = |label: String, name, page: usize| {
        blocks::button(
            &label,
            &format!("{turn}#{name}"),
            format!("{} {page}", note.id),
        )
    };
    let earlier = (page > 0).then(|| button(t!(locale, "button-previous"), "previous", page - 1));
    let later = (page < last).then(|| button(t!(locale, "button-next"), "next", page + 1));
    if last > 0 {
        view.push(blocks::context(&t!(
            locale,
            "note-page",
            page = page + 1,
            pages = last + 1
        )));
        view.push(blocks::actions(earlier.into_iter().chain(later)));
    }
    Ok(blocks::dialog(locale, &t!(locale, "note-title"), view))
}
