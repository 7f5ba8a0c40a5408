//! What people do with drops: press Claim, and find their codes on Home.

use slack_morphism::prelude::SlackBlock;

use super::{
    announcement::{coupon, days},
    audience::Bar,
    engine::{Answer, Engine, Outcome},
    model::Door,
    store,
};
use crate::{
    clock::Time,
    error::Result,
    home,
    ingress::{Ack, Click},
    slack::blocks::{self, Span},
    sql, t,
    workspace::{Ctx, Person, Role},
};

pub const TAB: &str = "home:tab:coupons";
const PAGE: usize = 20;

/// Home is not redrawn for a winner: a crowd would use up Slack's limit on that, and opening it
/// draws it anyway.
pub async fn claim(ctx: Ctx, mut person: Person, click: Click) -> Result<Ack> {
    if person.role == Role::Outsider {
        return Ok(Ack::words(t!(person.locale, "claim-outsider")));
    }
    let Some(message) = &click.message else {
        return Ok(Ack::words(t!(person.locale, "claim-in-channel")));
    };
    let (engine, door) = (ctx.part::<Engine>(), Door::Slack(message.channel.clone()));
    let Answer { outcome, locale } = engine.claim(&ctx, click.parse()?, door, &person.id.0).await;
    person.locale = locale.unwrap_or(person.locale);
    let locale = person.locale;
    Ok(Ack::words(match outcome {
        Outcome::Won(code) => return Ok(Ack::Tell(coupon(&t!(locale, "claim-won"), &code))),
        Outcome::WonBefore(code) => {
            return Ok(Ack::Tell(coupon(&t!(locale, "claim-won-before"), &code)));
        }
        Outcome::SoldOut => t!(locale, "claim-sold-out"),
        Outcome::NotOpen(time) => t!(
            locale,
            "claim-not-open",
            time = person.moment(time),
            zone = person.zone.name()
        ),
        Outcome::Closed | Outcome::NoSuchDrop => t!(locale, "claim-closed"),
        Outcome::Barred(Bar::NotInAudience(period)) => {
            t!(locale, "claim-not-listed", period = days(locale, period))
        }
        Outcome::Barred(Bar::Erased) => t!(locale, "claim-erased"),
        Outcome::Paused => t!(locale, "claim-paused"),
        Outcome::Pending => t!(locale, "claim-pending"),
        Outcome::WrongDoor => t!(locale, "claim-in-channel"),
    }))
}

/// The state is the number of the drop below which the page starts.
pub async fn coupons(ctx: Ctx, person: Person, state: String) -> Result<Vec<SlackBlock>> {
    let (locale, before) = (person.locale, state.parse::<i64>().ok());
    let theirs = sql!(
        "SELECT number, title, $1, won_at FROM claims JOIN drops ON drops.id = drop_id
         WHERE claimant = $2 AND channel IS NOT NULL AND number < $3 ORDER BY number DESC LIMIT $4",
        store::code_of_claim(),
        person.id,
        before.unwrap_or(i64::MAX),
        PAGE as i64 + 1
    );
    let coupons: Vec<(i64, String, String, Time)> = ctx.db.all(theirs).await?;
    let mut view = vec![blocks::context(&t!(
        locale,
        if coupons.is_empty() {
            "coupons-none"
        } else {
            "coupons-about"
        }
    ))];
    view.extend(coupons.iter().take(PAGE).map(|(_, title, code, won_at)| {
        let heading = format!("{title} · {}\n", locale.date(person.zone.date(*won_at)));
        blocks::rich([Span::Plain(&heading), Span::Bold(code)])
    }));
    let newest = before.map(|_| home::link(&t!(locale, "drops-newest"), TAB, "newest", ""));
    let older = coupons
        .get(PAGE)
        .map(|(number, ..)| home::link(&t!(locale, "drops-older"), TAB, "older", number + 1));
    view.extend(
        (newest.is_some() || older.is_some())
            .then(|| blocks::actions(newest.into_iter().chain(older))),
    );
    Ok(view)
}
