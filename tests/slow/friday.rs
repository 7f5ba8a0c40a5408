//! A large company's Friday evening, under Slack's real rate limits.

use futures::StreamExt;

use crate::support::*;

const PEOPLE: usize = 2000;

#[tokio::test(flavor = "multi_thread")]
async fn two_thousand_reminders_arrive_within_minutes_while_home_stays_responsive() {
    let world = World::new().await;
    let people: Vec<Member> = (0..PEOPLE)
        .map(|number| world.member(&format!("person{number}")))
        .collect();
    futures::stream::iter(&people)
        .for_each_concurrent(16, async |person| _ = person.dm("half an idea").await)
        .await;
    let sent = |kind: &str| {
        world.count(sql!(
            "SELECT count(*) FROM outbox WHERE state = 'sent' AND key LIKE $1",
            format!("{kind}%")
        ))
    };
    while sent("card").await < PEOPLE as i64 {
        world.advance(TimeDelta::seconds(1)).await;
    }
    world.set("pace", 100).await;
    world.slack.configure(|config| config.rate_limits = true);
    world.at("2027-01-08 18:59").await;
    world.slack.take_calls();

    world.jump(seoul("2027-01-08 19:00") - world.now()).await;
    let queued = || {
        world.count(sql!(
            "SELECT count(*) FROM outbox WHERE key LIKE 'run:til-reminder%'"
        ))
    };
    eventually("the reminders are queued", async || {
        (queued().await > 0).then_some(())
    })
    .await;
    for second in 0.. {
        assert!(
            second < 1800,
            "only {} reminders after half an hour",
            sent("run:til-reminder").await
        );
        if sent("run:til-reminder").await == PEOPLE as i64 {
            break;
        }
        if second % 20 == 0 {
            let person = &people[PEOPLE - 1 - second];
            person.open_home().await;
            person.click("My archive").await;
            person.sees_tab("My archive").await;
        }
        world.jump(TimeDelta::seconds(1)).await;
        world
            .pods
            .iter()
            .for_each(|pod| tilbot::outbox::wake(&pod.ctx));
        tokio::time::sleep(std::time::Duration::from_millis(30)).await;
    }

    println!(
        "the last reminder arrived after {} s",
        (world.now() - seoul("2027-01-08 19:00")).num_seconds()
    );
    for person in &people {
        assert_eq!(
            person
                .dm_channel()
                .messages()
                .iter()
                .filter(|message| message.text().contains('⏰'))
                .count(),
            1
        );
    }
    let limited: Vec<_> = world
        .slack
        .calls()
        .into_iter()
        .filter(|call| call.error.is_some())
        .map(|call| call.method)
        .collect();
    assert_eq!(limited, [""; 0]);
}
