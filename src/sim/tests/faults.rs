use chrono::TimeDelta;

use super::*;

async fn send(
    slack: LocalSlack,
    channel: ChannelId,
    text: &str,
) -> reqwest::Result<reqwest::Response> {
    slack
        .request("chat.postMessage")
        .json(&json!({"channel": channel, "text": text}))
        .send()
        .await
}

#[tokio::test]
async fn a_lost_reply_leaves_the_message_and_a_failure_does_not() {
    let slack = LocalSlack::start().await;
    let dev = slack.channel("dev").invite_bot();
    let ops = slack.channel("ops").invite_bot();
    slack
        .on("chat.postMessage")
        .in_channel(&dev)
        .inject(Fault::LoseReply(Failure::Disconnect));
    slack
        .on("*")
        .in_channel(&dev)
        .inject(Fault::Fail(Failure::RateLimited(7)));

    assert_eq!(slack.bot_says(&ops.id(), json!({})).await["ok"], true);
    assert!(send(slack.clone(), dev.id(), "lost").await.is_err());
    assert_eq!(
        send(slack.clone(), dev.id(), "limited")
            .await
            .unwrap()
            .headers()["retry-after"],
        "7"
    );
    send(slack.clone(), dev.id(), "fine").await.unwrap();
    assert_eq!(
        dev.messages().iter().map(Message::text).collect::<Vec<_>>(),
        ["lost", "fine"]
    );
}

#[tokio::test]
async fn a_held_call_lands_last_even_after_its_caller_has_gone() {
    let slack = LocalSlack::start().await;
    let dev = slack.channel("dev").invite_bot();
    let mut gate = slack.on("chat.postMessage").hold_before_effect();
    let caller = tokio::spawn(send(slack.clone(), dev.id(), "first"));
    assert_eq!(gate.arrived().await["text"], "first");
    caller.abort();
    send(slack.clone(), dev.id(), "second").await.unwrap();
    gate.release().await;
    assert_eq!(
        dev.messages().iter().map(Message::text).collect::<Vec<_>>(),
        ["second", "first"]
    );
}

#[tokio::test]
async fn one_seed_fails_the_same_calls() {
    let mut runs = Vec::new();
    for _ in 0..2 {
        let slack = LocalSlack::start().await;
        slack
            .on("auth.test")
            .randomly(0.5, 7)
            .inject(Fault::Fail(Failure::Error("internal_error")));
        for _ in 0..20 {
            slack.json_call("auth.test", json!({})).await;
        }
        runs.push(
            slack
                .calls()
                .iter()
                .map(|call| call.error.is_some())
                .collect::<Vec<_>>(),
        );
    }
    assert_eq!(runs[0], runs[1]);
    assert!(runs[0].contains(&true) && runs[0].contains(&false));
}

#[tokio::test]
async fn rate_limits_allow_a_short_burst_in_each_channel() {
    let slack = LocalSlack::start_with(Config {
        rate_limits: true,
        ..Config::default()
    })
    .await;
    let dev = slack.channel("dev").invite_bot();
    let ops = slack.channel("ops").invite_bot();
    for (channel, error) in [
        (&dev, ""),
        (&dev, ""),
        (&dev, ""),
        (&dev, "ratelimited"),
        (&ops, ""),
    ] {
        assert_eq!(
            slack.bot_says(&channel.id(), json!({})).await.str("error"),
            error
        );
    }
    slack.advance(TimeDelta::seconds(1));
    assert_eq!(slack.bot_says(&dev.id(), json!({})).await["ok"], true);
}
