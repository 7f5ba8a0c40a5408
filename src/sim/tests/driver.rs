use super::*;

async fn with_home(blocks: &[Value]) -> (Member, Bot) {
    let slack = LocalSlack::start_with(Config {
        patience: Duration::from_millis(50),
        ..Config::default()
    })
    .await;
    let mina = slack.member("mina");
    slack
        .json_call(
            "views.publish",
            json!({"user_id": mina.id(), "view": {"type": "home", "blocks": blocks}}),
        )
        .await;
    (mina, Bot::join(&slack, "pod").await)
}

#[tokio::test]
async fn a_click_finds_its_button_by_label_and_nearby_text() {
    let tab = button("Today", "t").with(json!({"action_id": "home:tab:today", "style": "primary"}));
    let share = |value| {
        actions(&[
            button("Share", value),
            json!({"type": "overflow", "options": [option("Edit")]}),
        ])
    };
    let (mina, bot) = with_home(&[
        actions(&[tab]),
        section("a &lt; b"),
        share("1"),
        section("two"),
        share("2"),
    ])
    .await;
    assert_eq!(
        mina.home().text(),
        "[Today]\na < b\n[Share] [⋯ Edit]\ntwo\n[Share] [⋯ Edit]"
    );
    assert_eq!(mina.home().selected_tab(), "Today");

    mina.near("two").click("Share").await;
    assert_eq!(bot.last()["actions"][0]["value"], "2");
    mina.click("Edit").await;
    assert_eq!(bot.last()["actions"][0]["selected_option"]["value"], "edit");
}

#[tokio::test]
#[should_panic(expected = "\"Share\" is not on screen. This is:\n\nHome\nNothing yet")]
async fn a_missing_label_shows_what_is_on_screen() {
    with_home(&[section("Nothing yet")])
        .await
        .0
        .click("Share")
        .await;
}

#[tokio::test]
async fn a_modal_keeps_what_was_entered_through_errors_and_closes_on_success() {
    let slack = LocalSlack::start().await;
    let dev = slack.channel("dev");
    let mina = slack.member("mina");
    let bot = Bot::join(&slack, "pod").await;
    mina.command("/til").await;
    let view = modal(&[
        input("Title", json!({"type": "plain_text_input"})),
        input("Where", json!({"type": "multi_conversations_select"})),
        input(
            "Days",
            json!({"type": "checkboxes", "options": [option("Mon"), option("Tue")]}),
        ),
    ]);
    slack
        .json_call(
            "views.open",
            json!({"trigger_id": bot.last()["trigger_id"], "view": view}),
        )
        .await;
    mina.fill("Title", "Hello").await;
    assert!(mina.submit_modal().await.is_err());
    mina.pick("Where", &["#dev"]).await;
    mina.click("Tue").await;

    bot.will_answer(&json!({"response_action": "errors", "errors": {"Title": "Taken"}}));
    mina.submit().await;
    let expected =
        "== Form ==\nTitle: [Hello_]\n  ! Taken\nWhere: [dev ▾]\nDays: ( ) Mon (x) Tue\n[Save]";
    assert_eq!(mina.modal().unwrap().text(), expected);
    mina.submit().await;
    assert_eq!(
        bot.last()["view"]["state"]["values"]["Where"]["a"]["selected_conversations"],
        json!([dev.id()])
    );
    assert!(mina.modal().is_none());
}

#[tokio::test]
async fn an_editor_that_begins_with_a_mention_cannot_be_submitted_untouched() {
    let slack = LocalSlack::start().await;
    let mina = slack.member("mina");
    let bot = Bot::join(&slack, "pod").await;
    mina.command("/til").await;
    let line =
        json!({"type": "rich_text_section", "elements": [{"type": "user", "user_id": mina.id()}]});
    let editor = json!({"type": "rich_text_input", "initial_value": {"type": "rich_text", "elements": [line]}});
    let view = modal(&[input("Text", editor)]);
    slack
        .json_call(
            "views.open",
            json!({"trigger_id": bot.last()["trigger_id"], "view": view}),
        )
        .await;

    assert!(
        mina.submit_modal()
            .await
            .is_err_and(|problem| problem.contains("trouble connecting"))
    );
    mina.fill("Text", "Hello @mina").await;
    mina.submit().await;

    assert!(mina.modal().is_none());
}

#[tokio::test]
async fn typed_text_arrives_as_escaped_mrkdwn_and_as_rich_text() {
    let slack = LocalSlack::start().await;
    let mina = slack.member("mina");
    let posted =
        mina.dm("*Hi* @mina 🎉 snake_case_name `a<b`\n- https://a.example/?x&y\n> said\n```\n*raw*\n```").await;
    let expected = "*Hi* <@ID> :tada: snake_case_name `a&lt;b`\n• <https://a.example/?x&amp;y>\n&gt; said\n```*raw*```";
    assert_eq!(posted.json()["text"], expected.replace("ID", &mina.id()));
    let parts = posted.json()["blocks"][0].list("elements");
    let kinds: Vec<_> = parts
        .iter()
        .map(|part| part.kind().trim_start_matches("rich_text_"))
        .collect();
    assert_eq!(kinds, ["section", "list", "quote", "preformatted"]);
    assert_eq!(
        parts[0]["elements"][0],
        json!({"type": "text", "text": "Hi", "style": {"bold": true}})
    );
}
