use pulldown_cmark::{Event, Options, Parser, Tag};

use crate::{
    assert_contains, assert_lacks,
    digest::{MONDAY, digests},
    support::*,
};

pub async fn open_page(admin: &Member, page: &str) {
    admin.open_home().await;
    admin.click("Admin").await;
    admin.sees_tab("Admin").await;
    admin.click(page).await;
    admin.sees_home(&format!("● {page}")).await;
}

/// The name and text of the newest file that the bot sent them.
pub async fn file_sent_to(world: &World, member: &Member) -> (String, String) {
    world.settle().await;
    let file = member
        .dm_channel()
        .bot_messages()
        .iter()
        .flat_map(Message::files)
        .next_back()
        .expect("a file");
    (
        file.name.clone(),
        String::from_utf8(file.bytes.to_vec()).unwrap(),
    )
}

#[tokio::test]
async fn previews_show_the_next_digest_and_leave_it_whole() {
    let world = World::new().await;
    let mina = world.member("mina");
    let admin = world.admin("ada");
    let dev = world.channel("dev");
    assert_contains!(
        world.cli(&["digest", "preview"]).await.ok(),
        "none would be posted"
    );
    for number in 0..11 {
        mina.say(&dev, format!("Stored tip {number}")).await;
    }
    world.slack.set_events(Events::Drop);
    mina.say(&dev, "Missed tip").await;
    world.slack.set_events(Events::Deliver);

    open_page(&admin, "Digest").await;
    admin.click("Preview").await;
    assert_contains!(admin.sees_modal("Stored tip 0").await.text(), "🥇 mina");
    admin.on_modal().click("Next").await;
    admin.sees_modal("Stored tip 10").await;

    let mut without_token = world.env("cli");
    without_token.remove("SLACK_BOT_TOKEN");
    let stored = run(
        world.folder.path(),
        &without_token,
        &["digest", "preview", "--json"],
    )
    .await
    .json();
    assert_eq!(stored["posts"].as_array().unwrap().len(), 11);
    assert_eq!(stored["posts"][0]["author_name"], "mina");
    assert_contains!(world.cli(&["digest", "preview"]).await.ok(), "Missed tip");

    assert!(digests(&world).is_empty());
    world.at(MONDAY).await;
    assert_contains!(digests(&world)[0], "12 posts");
}

#[tokio::test]
async fn each_digest_exists_as_markdown_in_which_peoples_text_stays_text() {
    let world = World::new().await;
    let sly = world.member("<b>sly</b>");
    let admin = world.admin("ada");
    assert_contains!(
        world.cli(&["digest", "show"]).await.error(),
        "No digest has been posted"
    );
    let text = "a](evil) ![x](y) <script> **loud** | $x$ \\\n# heading `code` &amp;";
    let block = json!({"type": "rich_text", "elements": [
        {"type": "rich_text_section", "elements": [{"type": "text", "text": text}]}
    ]});
    let post = sly
        .say(&world.channel("dev"), Draft::rich_text(block))
        .await;
    world.at(MONDAY).await;

    let id = world.cli(&["digest", "list", "--json"]).await.json()[0]["id"].to_string();
    let markdown = world.cli(&["digest", "show", &id]).await.ok();
    let mut read = String::new();
    let mut links = Vec::new();
    for event in Parser::new_ext(
        &markdown,
        Options::all() - Options::ENABLE_SMART_PUNCTUATION,
    ) {
        match event {
            Event::Text(text) => read.push_str(&text),
            Event::Start(Tag::Link { dest_url, .. }) => links.push(dest_url.to_string()),
            Event::Start(Tag::Heading { .. } | Tag::Paragraph | Tag::List(_) | Tag::Item)
            | Event::End(_) => {}
            markup => panic!("{markup:?} in:\n{markdown}"),
        }
    }
    assert_eq!(links, [post.permalink()]);
    assert_contains!(read, format!("{} · <b>sly</b>", text.replace('\n', " — ")));
    assert_lacks!(markdown, "<script>");

    open_page(&admin, "Digest").await;
    admin.click("Get Markdown").await;
    assert_eq!(
        file_sent_to(&world, &admin).await,
        ("digest-2027-01-11.md".into(), markdown)
    );
    assert_contains!(world.cli(&["audit"]).await.ok(), "digest export");
    assert_contains!(
        world.cli(&["digest", "show", "99"]).await.error(),
        "There is no digest 99"
    );
}

#[tokio::test]
async fn a_markdown_file_that_still_waits_loses_what_was_withdrawn() {
    let world = World::new().await;
    let admin = world.admin("ada");
    let dev = world.channel("dev");
    admin.say(&dev, "Kept").await;
    let regretted = admin.say(&dev, "Regretted").await;
    world.at(MONDAY).await;
    open_page(&admin, "Digest").await;
    // The file is staged by then, so the staged one must be given up too.
    let limit = Fault::Fail(Failure::RateLimited(600));
    world.slack.on("files.completeUploadExternal").inject(limit);
    admin.click("Get Markdown").await;
    world.settle().await;

    admin.delete(&regretted).await;
    world.settle().await;
    world.advance(TimeDelta::minutes(11)).await;

    let (_, markdown) = file_sent_to(&world, &admin).await;
    assert_contains!(markdown, "Kept");
    assert_lacks!(markdown, "Regretted");
}
