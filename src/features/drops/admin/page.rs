//! The list of drops, each with what can be done to it now.

use slack_morphism::prelude::{SlackBlock, SlackBlockButtonElement};

use super::{PAGE, action};
use crate::{
    error::Result,
    features::drops::{CouponDrop, Phase, State, export::List, store},
    home::admin,
    i18n::Locale,
    slack::blocks::{self, Span},
    t,
    workspace::{Ctx, Person},
};

const DROPS_PER_PAGE: usize = 10;

/// The state is the number of the drop below which the page starts.
pub async fn draw(ctx: Ctx, person: Person, state: String) -> Result<Vec<SlackBlock>> {
    let before = state.parse().ok();
    let drops = store::list(&ctx.db, before, DROPS_PER_PAGE as u64 + 1).await?;
    Ok(view(&person, &drops, before.is_none()))
}

/// A drop beyond the page's length is where the next page starts.
fn view(person: &Person, drops: &[CouponDrop], is_first_page: bool) -> Vec<SlackBlock> {
    let locale = person.locale;
    let new = blocks::primary(blocks::button(&t!(locale, "drops-new"), action::CREATE, ""));
    let mut view = vec![blocks::section_with(&t!(locale, "drops-about"), new)];
    for drop in drops.iter().take(DROPS_PER_PAGE) {
        view.extend([blocks::divider(), summary(person, drop)]);
        view.extend(row(buttons(locale, drop)));
    }
    let mut links = Vec::new();
    if !is_first_page {
        links.push(admin::link(&t!(locale, "drops-newest"), PAGE, "newest", ""));
    }
    if let Some(next) = drops.get(DROPS_PER_PAGE) {
        links.push(admin::link(
            &t!(locale, "drops-older"),
            PAGE,
            "older",
            next.number + 1,
        ));
    }
    view.extend(row(links));
    view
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
    let is_unopened = drop.is_before_opening();
    let is_running = drop.state == State::Live && !is_unopened;
    let is_in_review = drop.state == State::Review;

    let mut buttons = Vec::new();
    if is_unopened {
        if drop.channel.is_some() {
            buttons.push(button("drops-preview", action::PREVIEW));
        }
        buttons.push(button("drops-edit", action::EDIT));
    }
    if drop.period().is_some() {
        buttons.push(button("drops-audience", action::AUDIENCE));
    }
    if is_running {
        if drop.closes_at.is_some() {
            buttons.push(button("drops-extend", action::EXTEND));
        }
        buttons.push(button("drops-top-up", action::TOP_UP));
    }
    if drop.phase() == Phase::Paused {
        let resume = button("drops-resume", action::RESUME);
        buttons.push(asking(resume, "drops-resume-question"));
        let withhold = button("drops-withhold", action::WITHHOLD);
        buttons.push(asking(withhold, "drops-withhold-question"));
    } else if is_in_review {
        buttons.push(button("drops-reopen", action::REOPEN));
    }
    if drop.issued > 0 {
        buttons.push(download("drops-winners", List::Winners));
    }
    if is_in_review {
        buttons.push(download("drops-withheld", List::Withheld));
    }
    if drop.phase().is_over() && drop.stock > drop.issued {
        let unclaimed = download("drops-unclaimed", List::Unclaimed);
        buttons.push(asking(unclaimed, "drops-unclaimed-question"));
    }
    if is_unopened {
        let cancel = button("drops-cancel", action::CANCEL);
        buttons.push(asking(cancel, "drops-cancel-question"));
    }
    if is_running || is_in_review {
        let close = button("drops-close", action::CLOSE);
        buttons.push(asking(close, "drops-close-question"));
    }
    buttons
}
