//! What people feel when PostgreSQL and Redis are 30 ms away.

use std::time::{Duration, Instant};

use crate::{
    measure::{header, number_from_env, percentile},
    support::{Proxy, World, interactions},
};

const ROUND_TRIP: Duration = Duration::from_millis(30);
/// Longer than any gap between a request and the last thing that it causes.
const CALM: Duration = Duration::from_millis(450);
const AT_ONCE: usize = 10;

#[derive(Default)]
struct Timings {
    acks: Vec<Duration>,
    views: Vec<Duration>,
}

pub async fn run() {
    let mut world = World::without_pods().await;
    let database = Proxy::before(&world.store.database_url).await;
    let redis = Proxy::before(world.store.redis_url.as_ref().unwrap()).await;
    (world.store.database_url, world.store.redis_url) =
        (database.url.clone(), Some(redis.url.clone()));
    let _pods = tokio::join!(world.spawn("gasan"), world.spawn("pangyo"));
    database.set_round_trip(ROUND_TRIP);
    redis.set_round_trip(ROUND_TRIP);

    let timings = std::cell::RefCell::new(Vec::<(&str, Timings)>::new());
    let visit = async |number: usize, counts: bool| {
        tokio::time::sleep(Duration::from_millis(70) * (number % AT_ONCE) as u32).await;
        let person = world.member(&format!("person{number}"));
        let id = person.id().to_string();
        interactions::everyday(&world, &person, async |name, act| {
            let started = Instant::now();
            let ack = act.await;
            assert!(ack.is_ok(), "{name}: {ack:?}");
            tokio::time::sleep(CALM).await;
            let published = world
                .slack
                .calls_to("views.publish")
                .into_iter()
                .find(|call| call.instant > started && call.args["user_id"] == *id);
            let mut timings = timings.borrow_mut();
            let index = timings
                .iter()
                .position(|(known, _)| *known == name)
                .unwrap_or_else(|| {
                    timings.push((name, Timings::default()));
                    timings.len() - 1
                });
            if counts {
                timings[index].1.acks.push(ack.latency);
                timings[index]
                    .1
                    .views
                    .extend(published.map(|call| call.instant - started));
            }
        })
        .await;
    };
    // The first wave is a warm-up: it opens the pools' connections.
    for wave in 0..=number_from_env("BENCH_PEOPLE", 100) / AT_ONCE {
        futures::future::join_all(
            (0..AT_ONCE).map(|index| visit(wave * AT_ONCE + index, wave > 0)),
        )
        .await;
        world.slack.take_calls();
    }

    header(&[
        "Interaction",
        "Acknowledged, p50 ms",
        "p99",
        "View published, p50 ms",
        "p99",
    ]);
    for (name, Timings { acks, views }) in timings.into_inner() {
        let cells = |samples: &[Duration]| match samples {
            [] => " | ".to_owned(),
            _ => format!(
                "{:.0} | {:.0}",
                percentile(samples, 50),
                percentile(samples, 99)
            ),
        };
        println!("| {name} | {} | {} |", cells(&acks), cells(&views));
    }
}
