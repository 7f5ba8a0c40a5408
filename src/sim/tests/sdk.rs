//! An SDK written against the real Slack must be able to read what the local one sends.

use slack_morphism::prelude::*;

use super::*;

fn read<T: serde::de::DeserializeOwned>(json: Value) -> T {
    serde_path_to_error::deserialize(&json).unwrap_or_else(|error| panic!("{error} in {json}"))
}

#[tokio::test]
async fn an_sdk_reads_the_answers_and_the_payloads() {
    let slack = LocalSlack::start().await;
    let dev = slack.channel("dev").invite_bot();
    let mina = slack.member("mina");
    let bot = Bot::join(&slack, "pod").await;
    let blocks = [section("Hello"), actions(&[button("Go", "1")])];
    let posted = mina
        .say(
            &dev,
            Draft::new("*hi* @mina\n- one").file(Upload::new("a.md", "a")),
        )
        .await;
    mina.reply(&posted, "reply").await;
    mina.react(&posted, "+1").await;
    let about =
        json!({"channel": dev.id(), "ts": posted.ts(), "user": mina.id(), "users": mina.id()});
    let ask = |method| slack.form_call(method, about.clone());

    read::<SlackApiAuthTestResponse>(ask("auth.test").await);
    read::<SlackApiChatPostMessageResponse>(
        slack.bot_says(&mina.id(), json!({"blocks": blocks})).await,
    );
    read::<SlackApiConversationsHistoryResponse>(ask("conversations.history").await);
    read::<SlackApiConversationsRepliesResponse>(ask("conversations.replies").await);
    read::<SlackApiConversationsInfoResponse>(ask("conversations.info").await);
    read::<SlackApiConversationsOpenResponse<SlackBasicChannelInfo>>(
        ask("conversations.open").await,
    );
    read::<SlackApiUsersInfoResponse>(ask("users.info").await);
    read::<SlackApiUsersListResponse>(ask("users.list").await);
    read::<SlackApiUsersConversationsResponse>(ask("users.conversations").await);
    let home = json!({"user_id": mina.id(), "view": {"type": "home", "blocks": blocks}});
    read::<SlackApiViewsPublishResponse>(slack.json_call("views.publish", home).await);

    slack.idle().await;
    mina.command("/til").await;
    let view = modal(&[input(
        "Title",
        json!({"type": "plain_text_input", "initial_value": "x"}),
    )]);
    let open = json!({"trigger_id": bot.last()["trigger_id"], "view": view});
    read::<SlackApiViewsOpenResponse>(slack.json_call("views.open", open).await);
    mina.submit().await;
    mina.click("Go").await;
    mina.on(&mina.sees_dm("Hello").await).click("Go").await;
    mina.shortcut("bookmark", &posted).await;
    mina.open_tab("home").await;
    mina.edit(&posted, "edited").await;
    for payload in bot.payloads() {
        match payload.kind() {
            "" => _ = read::<SlackCommandEvent>(payload),
            "event_callback" => {
                let event = read::<SlackPushEventCallback>(payload.clone()).event;
                assert!(
                    !matches!(event, SlackEventCallbackBody::Unknown(_)),
                    "{payload}"
                );
            }
            _ => _ = read::<SlackInteractionEvent>(payload),
        }
    }
}
