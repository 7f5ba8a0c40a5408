use std::time::{Duration, Instant};

use futures::future::join_all;

use crate::support::*;

#[tokio::test(flavor = "multi_thread")]
async fn a_thousand_people_who_click_at_once_all_hear_within_ten_seconds_under_slacks_rate_limits()
{
    rlimit::increase_nofile_limit(16_384).unwrap();
    let world = World::on(Store::postgres().await).await;
    world.set("pace", 100).await;
    // The crowd queues in this one process too, so the pods' own clocks judge the three seconds
    // here. `scripts/bench deadlines` measures them from Slack's side.
    world.slack.configure(|config| {
        (config.rate_limits, config.deadline) = (true, Duration::from_secs(10))
    });
    let pods = [world.spawn("gasan").await, world.spawn("pangyo").await];
    let dev = world.channel("dev");
    let crowd: Vec<Member> = (0..1000)
        .map(|number| world.member(&format!("m{number}")))
        .collect();
    Api::at(&pods[0].url)
        .create(json!({ "title": "Coffee", "quantity": 500, "channel": dev.id().to_string() }))
        .await;
    let announcement = dev.shows("500 of 500 left").await;

    let started = Instant::now();
    let acks = join_all(
        crowd
            .iter()
            .map(async |member| member.on(&announcement).click("Claim").await),
    )
    .await;
    world
        .slack
        .until("all have heard", || {
            (world.slack.calls_to("response_url").len() >= crowd.len()).then_some(())
        })
        .await;
    let took = started.elapsed();

    let answers: Vec<String> = crowd
        .iter()
        .flat_map(Member::ephemerals)
        .map(|answer| answer.text())
        .collect();
    let count = |words| {
        answers
            .iter()
            .filter(|answer| answer.contains(words))
            .count()
    };
    println!("1,000 people heard within {took:.1?}");
    assert_eq!(
        (count("You won"), count("Sold out"), answers.len()),
        (500, 500, 1000)
    );
    assert!(took < Duration::from_secs(10));
    assert!(acks.iter().all(|ack| ack.is_ok()));
    assert_eq!(acknowledged_within_three_seconds(&pods).await, 1000);
    assert!(world.slack.calls_to("users.info").is_empty());
    assert_eq!(
        world
            .count(sql!(
                "SELECT count(*) FROM outbox WHERE key LIKE 'coupon:%'"
            ))
            .await,
        500
    );
    dev.shows("Sold out").await;
}

async fn acknowledged_within_three_seconds(pods: &[Process]) -> usize {
    let metrics = join_all(pods.iter().map(|pod| pod.ops("/metrics"))).await;
    let lines = metrics.iter().flat_map(|(_, text)| text.lines());
    let buckets = lines.filter(|line| {
        line.starts_with("tilbot_ack_seconds_bucket")
            && line.contains("kind=\"click\"")
            && line.contains("le=\"3\"")
    });
    buckets
        .map(|line| line.rsplit_once(' ').unwrap().1.parse::<usize>().unwrap())
        .sum()
}
