use chrono::TimeDelta;
use futures::{SinkExt, StreamExt};
use slack_morphism::signature_verifier::SlackEventSignatureVerifier;

use super::*;

#[tokio::test]
async fn requests_go_to_each_pod_in_turn_with_a_signature_that_an_sdk_accepts() {
    let slack = LocalSlack::start().await;
    let gasan = Bot::join(&slack, "gasan").await;
    let pangyo = Bot::join(&slack, "pangyo").await;
    let mina = slack.member("mina");
    for member in [&mina, &mina, &mina.via("pangyo")] {
        member.command("/til a < b").await;
    }
    mina.via("gasan")
        .send_raw("{}", Signature::WrongSecret)
        .await;
    assert_eq!(
        (pangyo.payloads().len(), pangyo.last().str("text")),
        (2, "a &lt; b")
    );

    let verifier = SlackEventSignatureVerifier::new(&SIGNING_SECRET.to_owned().into());
    let verifies = |request: &Received| {
        let header = |name| request.headers[name].to_str().unwrap();
        verifier
            .verify(
                header("x-slack-signature"),
                &request.body,
                header("x-slack-request-timestamp"),
            )
            .is_ok()
    };
    assert_eq!(
        gasan
            .received
            .lock()
            .iter()
            .map(verifies)
            .collect::<Vec<_>>(),
        [true, false]
    );
}

#[tokio::test]
async fn a_failed_event_is_retried_at_once_then_after_one_and_five_minutes() {
    let slack = LocalSlack::start().await;
    let bot = Bot::join(&slack, "pod").await;
    bot.answers
        .lock()
        .extend(vec![(StatusCode::INTERNAL_SERVER_ERROR, String::new()); 9]);
    assert_eq!(slack.member("mina").dm("hello").await.ack.status, 500);
    for (minutes, attempts) in [(0, 2), (1, 3), (4, 3), (1, 4), (60, 4)] {
        slack.idle().await;
        slack.advance(TimeDelta::minutes(minutes));
        slack.idle().await;
        assert_eq!(bot.payloads().len(), attempts);
    }
    assert_eq!(bot.received.lock()[3].headers["x-slack-retry-num"], "3");
    assert_eq!(bot.payloads()[0]["event_id"], bot.last()["event_id"]);
}

#[tokio::test]
async fn events_can_be_dropped_doubled_and_reversed_and_private_channels_raise_none() {
    let slack = LocalSlack::start().await;
    let mina = slack.member("mina");
    let secret = slack.channel("secret").make_private().invite_bot();
    let bot = Bot::join(&slack, "pod").await;
    mina.say(&secret, "private").await;
    for (mode, text) in [
        (Events::Drop, "lost"),
        (Events::Duplicate, "twice"),
        (Events::Hold, "a"),
        (Events::Hold, "b"),
    ] {
        slack.set_events(mode);
        mina.dm(text).await;
        slack.idle().await;
    }
    slack.release_events_reversed().await;
    let events: Vec<_> = bot
        .payloads()
        .iter()
        .map(|callback| callback["event"].clone())
        .collect();
    assert_eq!(texts(&events), ["twice", "twice", "b", "a"]);
}

#[tokio::test]
async fn a_socket_carries_envelopes_and_their_answers_until_it_is_refreshed() {
    let slack = LocalSlack::start().await;
    let open = slack
        .0
        .http
        .post(format!("{}/apps.connections.open", slack.api_url()));
    let opened: Value = open
        .bearer_auth(slack.app_token("gasan"))
        .send()
        .await
        .unwrap()
        .json()
        .await
        .unwrap();
    let stream = tokio::net::TcpStream::connect(slack.url().trim_start_matches("http://"))
        .await
        .unwrap();
    let (mut sink, mut frames) = tokio_tungstenite::client_async(opened.str("url"), stream)
        .await
        .unwrap()
        .0
        .split();
    let mut next = async || {
        serde_json::from_slice::<Value>(&frames.next().await.unwrap().unwrap().into_data()).unwrap()
    };
    assert_eq!(next().await.kind(), "hello");

    let mina = slack.member("mina").via("gasan");
    let answer = async {
        let ack = json!({"envelope_id": next().await["envelope_id"], "payload": {"text": "Help"}});
        sink.send(ack.to_string().into()).await.unwrap();
    };
    tokio::join!(mina.command("/til help"), answer);
    assert_eq!(mina.ephemerals()[0].text(), "Help");

    slack.refresh_sockets();
    assert_eq!(next().await["reason"], "refresh_requested");
    assert_eq!(
        mina.command("/til").await.failure,
        Some("connection_failed")
    );
}
