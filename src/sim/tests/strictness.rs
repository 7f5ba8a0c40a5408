use super::*;
use crate::sim::blocks::{check_message_blocks, check_view};

fn problem(blocks: &[Value]) -> String {
    check_view(&modal(blocks), "modal")
        .err()
        .and_then(|denial| denial.mistake)
        .unwrap_or_default()
}

#[test]
fn lengths_are_counted_in_utf16_units() {
    assert_eq!(
        problem(&[section(&"한".repeat(3000)), section(&"🦀".repeat(1500))]),
        ""
    );
    assert!(problem(&[section(&"🦀".repeat(1501))]).contains("3002 characters"));
}

#[test]
fn each_broken_block_is_refused_with_its_reason() {
    let select = |extra| {
        input(
            "Pick",
            json!({"type": "static_select", "options": [option("A")]}).with(extra),
        )
    };
    let rich = |part| json!({"type": "rich_text", "elements": [part]});
    let divider = json!({"type": "divider", "block_id": "same"});
    let six = ["a", "b", "c", "d", "e", "f"].map(option);
    let cases = [
        (vec![section("")], "must not be empty"),
        (vec![section("x"); 101], "101 items"),
        (
            vec![divider.clone(), divider],
            "block_id \"same\" already exists",
        ),
        (
            vec![actions(&[button("A", "1"), button("A", "2")])],
            "action_id \"A\" already exists",
        ),
        (vec![actions(&[])], "0 items"),
        (
            vec![actions(&[button(&"x".repeat(76), "1")])],
            "limit is 75",
        ),
        (
            vec![actions(&[button("A", &"x".repeat(2001))])],
            "limit is 2000",
        ),
        (
            vec![actions(&[
                button("A", "1").with(json!({"style": "default"}))
            ])],
            "unknown style",
        ),
        (
            vec![actions(&[json!({"type": "overflow", "options": six})])],
            "6 items",
        ),
        (
            vec![actions(&[json!({"type": "plain_text_input"})])],
            "not allowed in this block",
        ),
        (
            vec![select(json!({"initial_option": option("B")}))],
            "not among the options",
        ),
        (
            vec![json!({"type": "header", "text": {"type": "mrkdwn", "text": "x"}})],
            "must be a plain_text",
        ),
        (
            vec![json!({"type": "markdown", "text": "x"})],
            "messages only",
        ),
        (
            vec![section("x").with(json!({"colour": "red"}))],
            "additional property: colour",
        ),
        (
            vec![rich(json!({"type": "text", "text": "x"}))],
            "unsupported rich text part",
        ),
        (
            vec![rich(
                json!({"type": "rich_text_section", "elements": [{"type": "text", "text": ""}]}),
            )],
            "empty",
        ),
    ];
    for (blocks, reason) in cases {
        assert!(
            problem(&blocks).contains(reason),
            "expected {reason:?}, got {:?}",
            problem(&blocks)
        );
    }
    assert_eq!(
        problem(&[select(json!({"initial_option": option("A")}))]),
        ""
    );
}

#[test]
fn a_modal_needs_a_short_title_and_a_submit_for_its_inputs() {
    let mut view = modal(&[input("Name", json!({"type": "plain_text_input"}))]);
    assert!(check_view(&view, "modal").is_ok());
    assert!(
        check_view(
            &view.clone().with(json!({"title": plain(&"x".repeat(25))})),
            "modal"
        )
        .is_err()
    );
    view.as_object_mut().unwrap().remove("submit");
    assert!(check_view(&view, "modal").is_err());
}

#[test]
fn whole_messages_and_views_have_a_size_limit() {
    let long = |count| vec![section(&"한".repeat(3000)); count];
    assert!(check_message_blocks(&json!({"blocks": long(3)})).is_ok());
    assert_eq!(
        check_message_blocks(&json!({"blocks": long(4)}))
            .unwrap_err()
            .code,
        "msg_blocks_too_long"
    );
    assert_eq!(
        check_message_blocks(&json!({"blocks": vec![section("x"); 51]}))
            .unwrap_err()
            .code,
        "invalid_blocks"
    );
    assert_eq!(
        check_view(&modal(&long(30)), "modal").unwrap_err().code,
        "view_too_large"
    );
}

#[test]
fn bare_mentions_notify_unless_verbatim_and_explicit_ones_always_do() {
    let notified = |text: &str, verbatim: bool| {
        let message =
            json!({"blocks": [{"text": {"type": "mrkdwn", "text": text, "verbatim": verbatim}}]});
        Vec::from_iter(blocks::notified(&message, &|name| {
            (name == "@mina").then(|| "U1".to_owned())
        }))
    };
    assert_eq!(
        notified("@here @mina a@channel.com", false),
        ["!here", "U1"]
    );
    assert!(notified("@here @mina &lt;!channel&gt; <!date^1^{date}|today>", true).is_empty());
    assert_eq!(notified("<!channel> <@U2|x>", true), ["!channel", "U2"]);
}
