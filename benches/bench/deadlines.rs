//! Slack's three seconds, measured from Slack's side where they are hardest to keep. It fails if
//! one is missed.

use std::time::Duration;

use futures::future::join_all;
use tilbot::sim::Ack;

use crate::{
    measure::{header, percentile, row},
    support::{Api, Member, Proxy, Store, World, json},
};

const CROWD: usize = 1000;
/// More at once than a pod has connections.
const WRITERS: usize = 24;

pub async fn run() {
    rlimit::increase_nofile_limit(16_384).unwrap();
    header(&[
        "Until Slack has the acknowledgement",
        "p50, ms",
        "Slowest, ms",
    ]);
    report("1,000 people click Claim at once", &crowd().await);
    report(
        "24 commands while PostgreSQL is silent",
        &silent_postgres().await,
    );
}

fn report(name: &str, acks: &[Ack]) {
    let latencies: Vec<Duration> = acks.iter().map(|ack| ack.latency).collect();
    row(
        name,
        &[percentile(&latencies, 50), percentile(&latencies, 100)],
    );
    assert_eq!(
        acks.iter().filter(|ack| !ack.is_ok()).count(),
        0,
        "were not acknowledged in time"
    );
}

async fn crowd() -> Vec<Ack> {
    let world = World::on(Store::postgres().await).await;
    world.set("pace", 100).await;
    world.slack.configure(|config| config.rate_limits = true);
    let pods = [world.spawn("gasan").await, world.spawn("pangyo").await];
    let dev = world.channel("dev");
    let crowd: Vec<Member> = (0..CROWD)
        .map(|number| world.member(&format!("m{number}")))
        .collect();
    Api::at(&pods[0].url)
        .create(json!({ "title": "Coffee", "quantity": 500, "channel": dev.id().to_string() }))
        .await;
    let announcement = dev.shows("500 of 500 left").await;
    join_all(
        crowd
            .iter()
            .map(async |member| member.on(&announcement).click("Claim").await),
    )
    .await
}

async fn silent_postgres() -> Vec<Ack> {
    let world = World::on(Store::postgres().await).await;
    let link = Proxy::before(&world.store.database_url).await;
    let mut env = world.env("gasan");
    env.insert("DATABASE_URL".into(), link.url.clone());
    let _pod = world.spawn_with("gasan", &env).await;
    let mina = world.member("mina");
    mina.command("/til Before").await;
    link.swallow();
    join_all((0..WRITERS).map(async |number| mina.command(&format!("/til During {number}")).await))
        .await
}
