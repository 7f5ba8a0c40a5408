//! What a drop says in Slack by itself: the announcement with its count, and a winner's DM.

use serde::{Deserialize, Serialize};

use super::{
    CLAIM, audience,
    model::{CouponDrop, DropId, Period, Phase, State},
    store,
};
use crate::{
    db::{Tx, Write},
    error::Result,
    i18n::Locale,
    ids::UserId,
    outbox::{self, Key, Message, Priority},
    scheduler::{self, Done, Job, Run},
    slack::{
        Content,
        blocks::{self, Span},
    },
    t,
    workspace::{Ctx, Settings},
};

const DOING: &str = "announce a drop";

/// The job that brings a drop's channel up to date: it posts the announcement at the opening, and
/// ends it at the closing time.
#[derive(Serialize, Deserialize)]
pub(super) struct Announce(DropId);

impl Job for Announce {
    const NAME: &'static str = "drop-announcement";
}

/// Has [`Announce`] run at the opening and at the closing time. Runs for times that have since been
/// changed do no harm.
pub(super) fn schedule(drop: &CouponDrop) -> Vec<Write> {
    let mut deferrals = Vec::new();
    if drop.channel.is_none() || drop.state != State::Live {
        return deferrals;
    }
    let name = |event| format!("drop-{}-{}-{event}", drop.id, drop.revision);
    let job = Announce(drop.id);
    if !drop.announced {
        deferrals.push(scheduler::defer(name("opens"), &job, drop.opens_at));
    }
    if let Some(closes_at) = drop.closes_at {
        deferrals.push(scheduler::defer(name("closes"), &job, closes_at));
    }
    deferrals
}

pub(super) async fn announce(ctx: Ctx, run: Run, Announce(id): Announce) -> Result<Done> {
    let settings = Settings::load(&ctx.db).await?;
    run.finish_with(&ctx, DOING, |tx| post_or_end(tx, &run, &settings, id))
        .await
}

async fn post_or_end(tx: Tx, run: &Run, settings: &Settings, id: DropId) -> Result<()> {
    let Some(drop) = store::lock(&tx, id).await? else {
        return Ok(());
    };
    // A drop with an audience counts as open only once it is announced.
    let announced = CouponDrop {
        announced: true,
        ..drop.clone()
    };
    let message = match (&drop.channel, announced.phase()) {
        (Some(channel), Phase::Open) if !drop.announced => {
            audience::freeze(&tx, settings, &drop).await?;
            tx.execute(DOING, store::mark_announced(id)).await?;
            let post = Message::post(key(id), channel, content(settings, &announced));
            Some(run.own(post))
        }
        (_, Phase::Closed) => update(settings, &drop),
        _ => None,
    };
    tx.execute(DOING, outbox::enqueue(message)).await?;
    Ok(())
}

/// Redraws the announcement, if there is one. Queue it with every change: the outbox sends only the
/// latest that waits, and at Slack's pace.
pub(super) fn update(settings: &Settings, drop: &CouponDrop) -> Option<Message> {
    let channel = drop.channel.as_ref().filter(|_| drop.announced)?;
    Some(
        Message::update(&key(drop.id), channel, content(settings, drop))
            .priority(Priority::Scheduled),
    )
}

fn key(id: DropId) -> Key {
    Key::new("drop", id)
}

/// The title, the count and the terms.
pub fn lines(settings: &Settings, drop: &CouponDrop) -> [String; 3] {
    let locale = settings.locale;
    let count = match drop.phase() {
        Phase::NotOpen | Phase::Open => t!(
            locale,
            "drop-left",
            left = drop.left(),
            quantity = drop.quantity
        ),
        Phase::SoldOut => t!(locale, "drop-ended-sold-out", quantity = drop.quantity),
        Phase::Paused => t!(
            locale,
            "drop-paused",
            issued = drop.issued,
            quantity = drop.quantity
        ),
        _ => t!(
            locale,
            "drop-ended-closed",
            issued = drop.issued,
            quantity = drop.quantity
        ),
    };
    let mut terms = vec![t!(locale, "drop-terms")];
    terms.extend(
        drop.period()
            .map(|period| t!(locale, "drop-terms-audience", period = days(locale, period))),
    );
    terms.extend(drop.closes_at.map(|time| {
        t!(
            locale,
            "drop-terms-closes",
            time = locale.moment(settings.zone.local(time)),
            zone = settings.zone.name()
        )
    }));
    [drop.title.clone(), count, terms.join(" ")]
}

pub fn content(settings: &Settings, drop: &CouponDrop) -> Content {
    let [title, count, terms] = lines(settings, drop);
    let mut blocks = vec![
        blocks::header(&title),
        blocks::words(&count),
        blocks::context(&terms),
    ];
    if !drop.phase().is_over() {
        let claim = blocks::button(&t!(settings.locale, "drop-claim"), CLAIM, drop.id);
        blocks.push(blocks::actions([blocks::primary(claim)]));
    }
    Content::new(&format!("{title} · {count}"), blocks)
}

pub(super) fn days(locale: Locale, period: Period) -> String {
    format!("{} – {}", locale.date(period.from), locale.date(period.to))
}

pub(super) fn coupon(lead: &str, code: &str) -> Content {
    Content::new(
        lead,
        vec![blocks::rich([
            Span::Plain(lead),
            Span::Plain("\n"),
            Span::Bold(code),
        ])],
    )
}

/// A winner's DM. Its key has the revision, so that it is not taken for the DM of an earlier coupon
/// that a restored backup has forgotten.
pub(super) fn to_winner(drop: &CouponDrop, winner: &UserId, locale: Locale, code: &str) -> Message {
    let key = Key::new(
        "coupon",
        format_args!("{}:{}:{winner}", drop.id, drop.revision),
    );
    let lead = t!(locale, "drop-dm", title = &drop.title);
    Message::post(key, winner, coupon(&lead, code)).priority(Priority::Bulk)
}
