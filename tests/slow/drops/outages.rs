//! One failure at a time.

use std::{
    collections::HashSet,
    time::{Duration, Instant},
};

use super::{checker::check, crowd::Crowd, rig::Rig};
use crate::support::*;

#[tokio::test(flavor = "multi_thread")]
async fn without_sql_nobody_wins_and_another_pod_commits_what_a_dead_one_left_in_line() {
    let mut rig = Rig::start().await;
    let drop = rig.create(2).await;
    assert_eq!(rig.api(0).outcome(&drop, "first").await, "won");
    // A sweep that met the silence first would keep the next claim out of the line. A repeat waits
    // for the last one.
    eventually("the line is swept", async || {
        rig.keys("*:unfinished").await.is_empty().then_some(())
    })
    .await;
    assert_eq!(rig.api(0).outcome(&drop, "first").await, "won");
    // Keeps the other pod from helping too early.
    rig.to_postgres.iter().for_each(Proxy::swallow);

    let asked_at = Instant::now();
    assert_eq!(
        rig.api(0).claim(&drop, "second").await,
        (202, json!({ "status": "pending" }))
    );
    assert!(asked_at.elapsed() < Duration::from_secs(4));
    rig.pods[0].kill().await;
    assert_eq!(rig.rows().await.len(), 1);
    rig.to_postgres[1].heal();
    rig.to_postgres[1].cut();

    let code = eventually("the claim is committed", async || {
        rig.rows().await.get(1)?.1.clone()
    })
    .await;
    let again = eventually("SQL is back", async || {
        Some(rig.api(1).claim(&drop, "second").await).filter(|answer| answer.0 != 202)
    });
    assert_eq!(again.await, (200, json!({ "status": "won", "code": code })));
    eventually("nothing is left to sweep", async || {
        rig.keys("*:unfinished").await.is_empty().then_some(())
    })
    .await;
    let keys = rig.keys("*{drops}*").await;
    assert!(!keys.is_empty());
    for key in keys {
        assert!(
            rig.redis
                .command(&["TTL", &key])
                .await
                .parse::<i64>()
                .unwrap()
                > 0,
            "{key} never expires"
        );
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn seats_that_redis_holds_for_nobody_and_a_redis_that_is_full_or_gone_cost_no_coupon() {
    let mut rig = Rig::start().await;
    let api = rig.api(0);
    let drop = rig.create(4).await;
    assert_eq!(api.outcome(&drop, "a").await, "won");

    let seats = rig.keys("*:seats").await.remove(0);
    rig.redis
        .command(&["SADD", &seats, "ghost-1", "ghost-2", "ghost-3"])
        .await;
    assert_eq!(api.outcome(&drop, "b").await, "won");
    assert_eq!(
        rig.redis
            .command(&["SMISMEMBER", &seats, "a", "b", "ghost-1"])
            .await,
        "1\n1\n0"
    );
    rig.redis
        .command(&["CONFIG", "SET", "maxmemory", "1"])
        .await;
    eventually("the pod has noticed", async || {
        rig.pods[0].log().contains("Redis is away").then_some(())
    })
    .await;
    assert_eq!(api.outcome(&drop, "c").await, "won");
    rig.redis.crash().await;
    assert_eq!(api.outcome(&drop, "d").await, "won");

    assert_eq!(rig.api(1).outcome(&drop, "e").await, "sold_out");
}

#[tokio::test(flavor = "multi_thread")]
async fn without_redis_a_pod_far_from_sql_still_gets_its_turn() {
    let mut rig = Rig::start().await;
    rig.redis.crash().await;
    rig.to_postgres[1].set_round_trip(Duration::from_millis(30));
    let drop = rig.create(20_000).await;
    let near = rig.api(0);
    let far = rig.api(1);

    let without_pause = async {
        for number in 0.. {
            near.claim(&drop, &format!("near-{number}")).await;
        }
    };
    let from_afar = async {
        for number in 0..3 {
            assert_eq!(far.outcome(&drop, &format!("far-{number}")).await, "won");
        }
    };
    tokio::select! { () = without_pause => unreachable!(), () = from_afar => {} }
}

#[tokio::test(flavor = "multi_thread")]
async fn losers_cost_no_query_each() {
    let mut rig = Rig::start().await;
    rig.pods[0].terminate().await;
    rig.pods[0] = rig.spawn(0, "info,tilbot::db=trace").await;
    let queries = |rig: &Rig| rig.pods[0].log().matches("SQL round trip").count();
    let mut crowd = Crowd::new(&rig.create(50).await, vec![rig.api(0)]);
    let before = queries(&rig);
    let started = std::time::Instant::now();

    crowd.arrive(3000, Duration::ZERO);
    let heard = crowd.finish().await;

    let made = queries(&rig) - before;
    assert_eq!(check(&heard, &rig.rows().await, 50), HashSet::new());
    // A pod also makes some by the clock.
    let most = heard.len() / 20 + 16 * started.elapsed().as_secs() as usize;
    assert!(
        (1..most).contains(&made),
        "{made} queries for {} claims",
        heard.len()
    );
}
