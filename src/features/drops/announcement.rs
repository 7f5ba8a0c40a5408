//! What a drop says in Slack by itself: the announcement with its count, and a winner's DM.

use super::{
    CLAIM, audience,
    model::{CouponDrop, DropId, Period, Phase, State},
    store,
};
use crate::{
    db::Sql,
    error::Result,
    i18n::Locale,
    ids::UserId,
    outbox::{self, Key, Message, Priority},
    scheduler::{Done, Run, edit::defer},
    slack::{
        Content,
        blocks::{self, Span},
    },
    sql, t,
    workspace::{Ctx, Settings},
};

pub(super) const JOB: &str = "drop-announcement";

/// Has [`job`] run at the opening and at the closing time. Runs for times that have since been
/// changed do no harm.
pub(super) fn schedule(drop: &CouponDrop) -> Result<Vec<Sql>> {
    if drop.channel.is_none() || drop.state != State::Live {
        return Ok(Vec::new());
    }
    let times = [
        ("opens", Some(drop.opens_at).filter(|_| !drop.announced)),
        ("closes", drop.closes_at),
    ];
    let at = |(event, time)| {
        let name = format!("drop-{}-{}-{event}", drop.id, drop.revision);
        Some(defer(&name.into(), JOB, &drop.id, time?))
    };
    times.into_iter().filter_map(at).collect()
}

/// Brings the channel up to date with the drop.
pub(super) async fn job(ctx: Ctx, run: Run) -> Result<Done> {
    let id: DropId = run.payload()?;
    let (settings, tx) = (Settings::load(&ctx.db).await?, run.begin(&ctx).await?);
    let mut messages = Vec::new();
    if let Some(drop) = store::select(&tx, sql!("id = $1 :lock", id)).await?.pop() {
        let announced = CouponDrop {
            announced: true,
            ..drop.clone()
        };
        match (&drop.channel, announced.phase()) {
            (Some(channel), Phase::Open) if !drop.announced => {
                audience::freeze(&tx, &settings, &drop).await?;
                tx.run(sql!(
                    "UPDATE drops SET announced = TRUE, $2 WHERE id = $1",
                    id,
                    store::next_revision()
                ))
                .await?;
                messages.push(run.own(Message::post(
                    key(id),
                    channel,
                    content(&settings, &announced),
                )));
            }
            (_, Phase::Closed) => messages.extend(update(&settings, &drop)),
            _ => {}
        }
    }
    outbox::enqueue_all(&tx, messages).await?;
    run.finish_in(&ctx, tx).await
}

/// Queued with every change, since the outbox sends only the last that waits, and at Slack's pace.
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

/// The revision in its key tells it from the DM for a coupon that a restored backup has forgotten.
pub(super) fn to_winner(drop: &CouponDrop, winner: &UserId, locale: Locale, code: &str) -> Message {
    let key = Key::new(
        "coupon",
        format_args!("{}:{}:{winner}", drop.id, drop.revision),
    );
    Message::post(
        key,
        winner,
        coupon(&t!(locale, "drop-dm", title = &drop.title), code),
    )
    .priority(Priority::Bulk)
}
