//! The list of drops, each with what can be done to it now.

use slack_morphism::prelude::{SlackBlock, SlackBlockButtonElement};

use super::{PAGE, action};
use crate::{
    error::Result,
    features::{
        admin,
        drops::{CouponDrop, Phase, State, export::List, store},
    },
    i18n::Locale,
    slack::blocks::{self, Span},
    t,
    workspace::{Ctx, Person},
};

const DROPS_PER_PAGE: usize = 10;

/// The state is the number of the drop below which the page starts.
pub async fn draw(ctx: Ctx, person: Person, state: String) -> Result<Vec<SlackBlock>> {
    let (locale, before) = (person.locale, state.parse().ok());
    let drops = store::list(&ctx.db, before, DROPS_PER_PAGE as i64 + 1).await?;
    let new = blocks::primary(blocks::button(&t!(locale, "drops-new"), action::CREATE, ""));
    let mut view = vec![blocks::section_with(&t!(locale, "drops-about"), new)];
    for drop in drops.iter().take(DROPS_PER_PAGE) {
        view.extend([blocks::divider(), summary(&person, drop)]);
        view.extend(row(buttons(locale, drop)));
    }
    let newest = before.map(|_| admin::link(&t!(locale, "drops-newest"), PAGE, "newest", ""));
    let older =
        |next: &CouponDrop| admin::link(&t!(locale, "drops-older"), PAGE, "older", next.number + 1);
    view.extend(row(newest
        .into_iter()
        .chain(drops.get(DROPS_PER_PAGE).map(older))
        .collect()));
    Ok(view)
}

fn row(buttons: Vec<SlackBlockButtonElement>) -> Option<SlackBlock> {
    (!buttons.is_empty()).then(|| blocks::actions(buttons))
}

fn summary(person: &Person, drop: &CouponDrop) -> SlackBlock {
    let locale = person.locale;
    let status = match drop.phase() {
        Phase::NotOpen => "drops-status-not-open",
        Phase::Open => "drops-status-open",
        Phase::SoldOut => "drops-status-sold-out",
        Phase::Closed => "drops-status-closed",
        Phase::Cancelled => "drops-status-cancelled",
        Phase::Paused => "drops-status-paused",
        Phase::NeedsReview => "drops-status-review",
    };
    let count = t!(
        locale,
        "drops-count",
        issued = drop.issued,
        quantity = drop.quantity
    );
    let closes = drop
        .closes_at
        .map(|time| person.moment(time))
        .unwrap_or_default();
    let details = format!(
        " · {}\n{count} · {} – {closes}\n",
        t!(locale, status),
        person.moment(drop.opens_at)
    );
    let id = format!(" · {}", drop.id);
    let door = drop
        .channel
        .as_ref()
        .map_or(Span::Plain("API"), Span::Channel);
    blocks::rich([
        Span::Bold(&drop.title),
        Span::Plain(&details),
        door,
        Span::Plain(&id),
    ])
}

fn buttons(locale: Locale, drop: &CouponDrop) -> Vec<SlackBlockButtonElement> {
    let button = |label, action: &str| blocks::button(&t!(locale, label), action, drop.id);
    let download = |label, list: List| button(label, &format!("{}#{list}", action::DOWNLOAD));
    let asking = |button, question| blocks::confirmed(locale, button, &t!(locale, question));
    let (unopened, in_review) = (drop.is_before_opening(), drop.state == State::Review);
    let opened = drop.state == State::Live && !unopened;
    let paused = drop.phase() == Phase::Paused;
    let has_unclaimed = drop.phase().is_over() && drop.stock > drop.issued;
    let offers = [
        (
            unopened && drop.channel.is_some(),
            button("drops-preview", action::PREVIEW),
        ),
        (unopened, button("drops-edit", action::EDIT)),
        (
            drop.period().is_some(),
            button("drops-audience", action::AUDIENCE),
        ),
        (
            opened && drop.closes_at.is_some(),
            button("drops-extend", action::EXTEND),
        ),
        (opened, button("drops-top-up", action::TOP_UP)),
        (
            paused,
            asking(
                button("drops-resume", action::RESUME),
                "drops-resume-question",
            ),
        ),
        (
            paused,
            asking(
                button("drops-withhold", action::WITHHOLD),
                "drops-withhold-question",
            ),
        ),
        (in_review && !paused, button("drops-reopen", action::REOPEN)),
        (drop.issued > 0, download("drops-winners", List::Winners)),
        (in_review, download("drops-withheld", List::Withheld)),
        (
            has_unclaimed,
            asking(
                download("drops-unclaimed", List::Unclaimed),
                "drops-unclaimed-question",
            ),
        ),
        (
            unopened,
            asking(
                button("drops-cancel", action::CANCEL),
                "drops-cancel-question",
            ),
        ),
        (
            opened || in_review,
            asking(button("drops-close", action::CLOSE), "drops-close-question"),
        ),
    ];
    offers
        .into_iter()
        .filter_map(|(offered, button)| offered.then_some(button))
        .collect()
}
