//! What each interaction costs in SQL round trips and Slack calls. In production the time goes to these.

use std::sync::{
    Arc,
    atomic::{AtomicUsize, Ordering},
};

use tracing::{Dispatch, Event, Subscriber};
use tracing_subscriber::{Layer, Registry, layer::Context, prelude::*, registry::LookupSpan};

use crate::support::*;

/// Counts the statements made on behalf of a request, the redrawing of Home included.
struct RoundTrips(Arc<AtomicUsize>);

impl<S: Subscriber + for<'a> LookupSpan<'a>> Layer<S> for RoundTrips {
    fn on_event(&self, event: &Event<'_>, context: Context<'_, S>) {
        let in_request = context.event_scope(event).is_some_and(|mut scope| scope.any(|span| span.name() == "request"));
        if in_request && event.metadata().target() == "tilbot::db" {
            self.0.fetch_add(1, Ordering::Relaxed);
        }
    }
}

#[tokio::test]
async fn each_interaction_keeps_to_its_round_trips_and_slack_calls() {
    // While there is only one subscriber, tracing lets a thread without it switch call sites off for all.
    let _second = Dispatch::new(Registry::default());
    let round_trips = Arc::new(AtomicUsize::new(0));
    let _counting = Registry::default().with(RoundTrips(round_trips.clone())).set_default();
    let world = World::new().await;
    let mina = world.member("mina");
    mina.open_home().await;
    // The bot's own messages come back as events, which are requests of their own.
    let mut table = String::new();

    interactions::everyday(&world, &mina, async |name, act| {
        // Past the pods' memory of people, so that the counts are the worst case.
        world.settle().await;
        world.advance(TimeDelta::seconds(11)).await;
        world.slack.take_calls();
        round_trips.store(0, Ordering::Relaxed);
        assert!(act.await.is_ok(), "{name}");
        world.settle().await;
        let mut calls: Vec<String> = world.slack.take_calls().into_iter().map(|call| call.method).collect();
        calls.sort();
        table += &format!("{name:<20} {:>2} SQL  {}\n", round_trips.load(Ordering::Relaxed), calls.join(" "));
    })
    .await;

    insta::assert_snapshot!(if world.store.is_embedded() { "embedded" } else { "postgres" }, table);
}
