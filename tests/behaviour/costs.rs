//! What each interaction costs in SQL round trips and Slack calls. In production the time goes to
//! these.

use std::sync::{
    Arc,
    atomic::{AtomicBool, AtomicUsize, Ordering},
};

use tracing::{
    Dispatch, Event, Subscriber,
    span::{Attributes, Id},
};
use tracing_subscriber::{Layer, Registry, layer::Context, prelude::*, registry::LookupSpan};

use crate::support::*;

/// Counts the statements made on behalf of the next request, the redrawing of Home included. The
/// bot's own messages come back as events, which are later requests.
#[derive(Clone, Default)]
struct RoundTrips {
    awaits_request: Arc<AtomicBool>,
    count: Arc<AtomicUsize>,
}

struct Counted;

impl<S: Subscriber + for<'a> LookupSpan<'a>> Layer<S> for RoundTrips {
    fn on_new_span(&self, span: &Attributes<'_>, id: &Id, context: Context<'_, S>) {
        if span.metadata().name() == "request" && self.awaits_request.swap(false, Ordering::Relaxed)
        {
            context.span(id).unwrap().extensions_mut().insert(Counted);
        }
    }

    fn on_event(&self, event: &Event<'_>, context: Context<'_, S>) {
        let mut spans = context.event_scope(event).into_iter().flatten();
        if event.metadata().target() == "tilbot::db"
            && spans.any(|span| span.extensions().get::<Counted>().is_some())
        {
            self.count.fetch_add(1, Ordering::Relaxed);
        }
    }
}

#[tokio::test]
async fn each_interaction_keeps_to_its_round_trips_and_slack_calls() {
    // While there is only one subscriber, tracing lets a thread without it switch call sites off
    // for all.
    let _second = Dispatch::new(Registry::default());
    let round_trips = RoundTrips::default();
    let _counting = Registry::default().with(round_trips.clone()).set_default();
    let world = World::new().await;
    let mina = world.member("mina");
    // A pod's first sight of a person costs one more round trip.
    for pod in ["gasan", "pangyo"] {
        mina.via(pod).command("/til help").await;
    }
    let mut table = String::new();

    interactions::everyday(&world, &mina, async |name, act| {
        world.settle().await;
        world.slack.take_calls();
        round_trips.awaits_request.store(true, Ordering::Relaxed);
        assert!(act.await.is_ok(), "{name}");
        world.settle().await;
        let mut calls: Vec<String> = world
            .slack
            .take_calls()
            .into_iter()
            .map(|call| call.method)
            .collect();
        calls.sort();
        table += &format!(
            "{name:<20} {:>2} SQL  {}\n",
            round_trips.count.swap(0, Ordering::Relaxed),
            calls.join(" ")
        );
    })
    .await;

    insta::assert_snapshot!(
        if world.store.is_embedded() {
            "embedded"
        } else {
            "postgres"
        },
        table
    );
}

#[tokio::test]
async fn a_statement_is_prepared_once_however_many_connections_are_idle() {
    let world = World::without_pods().await;
    if world.store.is_embedded() {
        return;
    }
    let db = &world.ctx.db;
    let crowd = async || {
        futures::future::try_join_all((0..8).map(|_| db.run(sql!("SELECT pg_sleep(0.02)")))).await
    };
    let mut backends = std::collections::HashSet::new();

    for _ in 0..6 {
        crowd().await.unwrap();
        backends.insert(
            db.value::<i64>(sql!("SELECT CAST(pg_backend_pid() AS BIGINT)"))
                .await
                .unwrap(),
        );
    }

    assert_eq!(backends.len(), 1);
}
