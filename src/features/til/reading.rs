//! Reading a note whole, in a modal.

use slack_morphism::prelude::*;

use super::{Note, action, store};
use crate::{
    content::notes::views,
    error::Result,
    ingress::{Ack, Click},
    refusal,
    workspace::{Ctx, Person},
};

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
    let reading = views::Reading::load(ctx, person, note).await?;
    Ok(views::reader(person.locale, &reading, page, turn))
}
