use chrono::TimeDelta;

use super::*;

#[tokio::test]
async fn a_post_is_refused_where_the_bot_cannot_write() {
    let slack = LocalSlack::start().await;
    let moved = slack.channel("moved").invite_bot();
    let old_id = moved.id();
    moved.change_id();
    let cases = [
        (slack.channel("outside").id().to_string(), "not_in_channel"),
        (
            slack.channel("secret").make_private().id().to_string(),
            "channel_not_found",
        ),
        (
            slack.channel("old").invite_bot().archive().id().to_string(),
            "is_archived",
        ),
        (
            slack
                .add_member(Person::new("gone").deactivated())
                .id()
                .to_string(),
            "user_disabled",
        ),
        (old_id.to_string(), "channel_not_found"),
        (moved.id().to_string(), ""),
    ];
    for (channel, error) in cases {
        assert_eq!(
            slack.bot_says(&channel, json!({})).await.str("error"),
            error
        );
    }
    assert_eq!(slack.bot_messages().len(), 1);
}

#[tokio::test]
async fn tokens_scopes_and_the_kind_of_body_are_checked() {
    let slack = LocalSlack::start().await;
    let user = json!({"user": slack.member("mina").id()});
    assert_eq!(
        slack.form_call("users.info", user.clone()).await["user"]["name"],
        "mina"
    );
    assert_eq!(
        slack.json_call("users.info", user.clone()).await["error"],
        "invalid_arguments"
    );
    slack.configure(|config| config.scopes.retain(|scope| scope != "users:read"));
    assert_eq!(
        slack.form_call("users.info", user.clone()).await["needed"],
        "users:read"
    );
    assert_eq!(Vec::from_iter(slack.scopes_needed()), ["users:read"]);
    slack.revoke_token();
    assert_eq!(
        slack.form_call("users.info", user).await["error"],
        "token_revoked"
    );
}

#[tokio::test]
async fn metadata_is_read_only_on_request_and_a_dotted_type_loses_it() {
    let slack = LocalSlack::start().await;
    let mina = slack.member("mina");
    for kind in ["til_sent", "til.sent"] {
        slack
            .bot_says(
                &mina.id(),
                json!({"metadata": {"event_type": kind, "event_payload": {"key": "k"}}}),
            )
            .await;
    }
    let history = async |all| {
        let args = json!({"channel": mina.dm_channel().id(), "include_all_metadata": all});
        slack.form_call("conversations.history", args).await["messages"].take()
    };
    assert!(!history(true).await[0].has("metadata"));
    assert_eq!(
        history(true).await[1]["metadata"]["event_payload"]["key"],
        "k"
    );
    assert!(!history(false).await[1]["metadata"].has("event_payload"));
    assert_eq!(slack.refusals().len(), 1);
}

#[tokio::test]
async fn history_pages_back_or_with_oldest_alone_forward_without_replies_and_keeps_a_tombstone() {
    let slack = LocalSlack::start_with(Config {
        page_size: 2,
        ..Config::default()
    })
    .await;
    let dev = slack.channel("dev").invite_bot();
    let mina = slack.member("mina");
    let first = mina.say(&dev, "one").await;
    let parent = mina.say(&dev, "two").await;
    mina.reply(&parent, "reply").await;
    mina.say(&dev, "three").await;
    mina.delete(&parent).await;
    let history = |extra| {
        slack.form_call(
            "conversations.history",
            json!({"channel": dev.id(), "oldest": first.ts()}).with(extra),
        )
    };

    assert_eq!(history(json!({})).await["has_more"], false);
    let forward = history(json!({"inclusive": true})).await;
    assert_eq!(
        texts(forward.list("messages")),
        ["This message was deleted.", "one"]
    );
    let back = json!({"inclusive": true, "latest": "9000000000"});
    let page = history(back.clone()).await;
    assert_eq!(
        texts(page.list("messages")),
        ["three", "This message was deleted."]
    );
    assert_eq!(page["messages"][1]["reply_count"], 1);
    let next =
        history(back.with(json!({"cursor": page["response_metadata"]["next_cursor"]}))).await;
    assert_eq!(texts(next.list("messages")), ["one"]);
    let thread = slack
        .form_call(
            "conversations.replies",
            json!({"channel": dev.id(), "ts": parent.ts()}),
        )
        .await;
    assert_eq!(
        texts(thread.list("messages")),
        ["This message was deleted.", "reply"]
    );
}

#[tokio::test]
async fn a_trigger_works_once_and_not_late() {
    let slack = LocalSlack::start().await;
    let bot = Bot::join(&slack, "pod").await;
    let open = || {
        slack.json_call(
            "views.open",
            json!({"trigger_id": bot.last()["trigger_id"], "view": modal(&[])}),
        )
    };
    slack.member("mina").command("/til").await;
    assert_eq!(open().await["ok"], true);
    assert_eq!(open().await["error"], "exchanged_trigger_id");
    slack.member("mina").command("/til").await;
    slack.configure(|config| config.deadline = Duration::ZERO);
    assert_eq!(open().await["error"], "expired_trigger_id");
}

#[tokio::test]
async fn a_response_url_overwrites_by_default_and_takes_five_posts_in_thirty_minutes() {
    let slack = LocalSlack::start().await;
    let dev = slack.channel("dev").invite_bot();
    let mina = slack.member("mina");
    slack
        .bot_says(
            &dev.id(),
            json!({"blocks": [actions(&[button("Claim", "1")])]}),
        )
        .await;
    let bot = Bot::join(&slack, "pod").await;
    let respond = async |click: &Value, body: Value| {
        slack
            .0
            .http
            .post(click.str("response_url"))
            .json(&body)
            .send()
            .await
            .unwrap()
            .status()
            .as_u16()
    };
    let announcement = dev.shows("[Claim]").await;
    mina.on(&announcement).click("Claim").await;
    mina.on(&announcement).click("Claim").await;
    let clicks = bot.payloads();

    for status in [200, 200, 200, 200, 200, 404] {
        assert_eq!(
            respond(
                &clicks[0],
                json!({"text": "won", "replace_original": false})
            )
            .await,
            status
        );
    }
    assert_eq!(
        (mina.ephemerals().len(), dev.messages()[0].text().as_str()),
        (5, "[Claim]")
    );
    respond(&clicks[1], json!({"text": "oops"})).await;
    assert_eq!(dev.messages()[0].text(), "oops");
    slack.advance(TimeDelta::minutes(31));
    assert_eq!(respond(&clicks[1], json!({"text": "late"})).await, 404);
}

#[tokio::test]
async fn an_upload_completes_once_and_downloads_only_with_the_token() {
    let slack = LocalSlack::start().await;
    let dev = slack.channel("dev").invite_bot();
    let http = &slack.0.http;
    let ticket = slack
        .form_call(
            "files.getUploadURLExternal",
            json!({"filename": "a.md", "length": 2}),
        )
        .await;
    http.post(ticket.str("upload_url"))
        .body("hi")
        .send()
        .await
        .unwrap();
    let args = json!({"files": [{"id": ticket["file_id"]}], "channel_id": dev.id()});
    let done = slack
        .json_call("files.completeUploadExternal", args.clone())
        .await;
    assert_eq!(
        slack.json_call("files.completeUploadExternal", args).await["ok"],
        false
    );
    assert_eq!(dev.messages()[0].files(), [Upload::new("a.md", "hi")]);

    let download = || http.get(done["files"][0].str("url_private_download"));
    assert_eq!(download().send().await.unwrap().status(), 403);
    assert_eq!(
        download()
            .bearer_auth(slack.bot_token())
            .send()
            .await
            .unwrap()
            .text()
            .await
            .unwrap(),
        "hi"
    );
}
