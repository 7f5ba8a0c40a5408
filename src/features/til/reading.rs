//! Reading one's own note whole, in a modal.

use std::sync::Arc;

use futures::future::join_all;

use super::action;
use crate::{
    content::notes::{
        self,
        views::{self, Reading},
    },
    error::Result,
    features::NoteSection,
    ingress::{Ack, Click},
    refusal,
    workspace::{Ctx, Person},
};

/// The value is `ID` from a note's Open button, or `ID PAGE` from a page button in the modal.
pub async fn open(
    ctx: Ctx,
    person: Person,
    click: Click,
    sections: Arc<[NoteSection]>,
) -> Result<Ack> {
    let (id, page) = match click.value.split_once(' ') {
        Some((id, page)) => (id, page.parse().ok()),
        None => (click.value.as_str(), None),
    };
    let id = id.parse().map_err(|_| refusal!("error-stale"))?;
    let note = notes::store::own_finished(&ctx.db, &person.id, id).await?;
    // Loaded together, so that their round trips overlap.
    let below = sections
        .iter()
        .map(|section| section(ctx.clone(), person.clone(), note.id));
    let (reading, below) = tokio::join!(Reading::load(&ctx, &person, &note), join_all(below));

    let mut modal = views::reader(person.locale, &reading?, page.unwrap_or(0), action::OPEN);
    modal.blocks.extend(below.into_iter().flatten());
    Ok(match page {
        Some(_) => Ack::Redraw(modal),
        None => Ack::Open(modal),
    })
}
