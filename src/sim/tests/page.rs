use super::*;

#[tokio::test]
async fn the_page_answers_only_its_own_host_and_origin() {
    let slack = LocalSlack::start().await;
    let dev = slack.channel("dev");
    let mina = slack.member("mina");
    let http = &slack.0.http;
    assert_eq!(http.get(slack.url()).send().await.unwrap().status(), 404);
    let url = slack.serve_page(Page::new(0));
    let say = json!({"do": "say", "text": "hello", "member": mina.id(), "channel": dev.id()});
    for (name, value, status) in [
        ("origin", "http://other.example", 403),
        ("host", "other.example", 403),
        ("origin", &slack.url(), 204),
    ] {
        let response = http
            .post(format!("{url}page/act"))
            .header(name, value)
            .json(&say)
            .send()
            .await
            .unwrap();
        assert_eq!(response.status(), status);
    }
    assert_eq!(dev.messages().len(), 1);
}

#[tokio::test]
async fn the_page_shows_a_private_channel_only_to_its_members() {
    let slack = LocalSlack::start().await;
    let secret = slack.channel("secret").make_private();
    slack.member("mina").say(&secret, "hush").await;
    slack.member("jun");
    let url = slack.serve_page(Page::new(0));
    for (member, sees) in [("mina", true), ("jun", false)] {
        let request = slack.0.http.get(format!(
            "{url}page/state?member={member}&channel={}",
            secret.id()
        ));
        assert_eq!(
            request
                .send()
                .await
                .unwrap()
                .text()
                .await
                .unwrap()
                .contains("hush"),
            sees
        );
    }
}
