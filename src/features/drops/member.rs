//! What people do with drops: press Claim, and find their codes on Home.

use std::sync::Arc;

use slack_morphism::prelude::SlackBlock;

use super::{
    announcement::{coupon, days},
    audience::Bar,
    engine::{Engine, Outcome},
    model::Door,
    store::claims::{self, Coupon},
};
use crate::{
    error::Result,
    home,
    ingress::{Ack, Click},
    slack::blocks::{self, Span},
    t,
    workspace::{Ctx, Person, Role},
};

pub const TAB: &str = "home:tab:coupons";
const COUPONS_PER_PAGE: usize = 20;

/// Home is not redrawn for a winner: a crowd would use up Slack's limit on that, and opening it
/// draws it anyway.
pub async fn claim(engine: Arc<Engine>, ctx: Ctx, mut person: Person, click: Click) -> Result<Ack> {
    if person.role == Role::Outsider {
        return Ok(Ack::words(t!(person.locale, "claim-outsider")));
    }
    let Some(message) = &click.message else {
        return Ok(Ack::words(t!(person.locale, "claim-in-channel")));
    };
    let door = Door::Slack(message.channel.clone());
    let answer = engine.claim(&ctx, click.parse()?, door, &person.id.0).await;
    person.locale = answer.locale.unwrap_or(person.locale);
    Ok(reply(&person, answer.outcome))
}

fn reply(person: &Person, outcome: Outcome) -> Ack {
    let locale = person.locale;
    let text = match outcome {
        Outcome::Won(code) => return Ack::Tell(coupon(&t!(locale, "claim-won"), &code)),
        Outcome::WonBefore(code) => {
            return Ack::Tell(coupon(&t!(locale, "claim-won-before"), &code));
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
    };
    Ack::words(text)
}

/// The My coupons tab. Its state is the number of the drop below which the page starts.
pub async fn draw_coupons(ctx: Ctx, person: Person, state: String) -> Result<Vec<SlackBlock>> {
    let before = state.parse().ok();
    let limit = COUPONS_PER_PAGE as u64 + 1;
    let coupons = claims::coupons_of(&ctx.db, &person.id, before, limit).await?;
    Ok(coupons_view(&person, &coupons, before.is_none()))
}

/// A coupon beyond the page's length is where the next page starts.
fn coupons_view(person: &Person, coupons: &[Coupon], is_first_page: bool) -> Vec<SlackBlock> {
    let locale = person.locale;
    let about = match coupons {
        [] => t!(locale, "coupons-none"),
        _ => t!(locale, "coupons-about"),
    };
    let mut view = vec![blocks::context(&about)];
    for coupon in coupons.iter().take(COUPONS_PER_PAGE) {
        let day = locale.date(person.zone.date(coupon.won_at));
        let heading = format!("{} · {day}\n", coupon.title);
        view.push(blocks::rich([
            Span::Plain(&heading),
            Span::Bold(&coupon.code),
        ]));
    }
    let mut links = Vec::new();
    if !is_first_page {
        links.push(home::link(&t!(locale, "drops-newest"), TAB, "newest", ""));
    }
    if let Some(next) = coupons.get(COUPONS_PER_PAGE) {
        links.push(home::link(
            &t!(locale, "drops-older"),
            TAB,
            "older",
            next.drop_number + 1,
        ));
    }
    if !links.is_empty() {
        view.push(blocks::actions(links));
    }
    view
}
