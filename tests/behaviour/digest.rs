use crate::{assert_contains, assert_lacks, posts::share_a_note, support::*};

pub const MONDAY: &str = "2027-01-11 09:00";
pub const NEXT_MONDAY: &str = "2027-01-18 09:00";

/// Each digest in #digest with its thread, as one text.
pub fn digests(world: &World) -> Vec<String> {
    let whole = |top: Message| {
        top.replies()
            .iter()
            .fold(top.text(), |text, reply| text + "\n" + &reply.text())
    };
    let tops = world
        .channel("digest")
        .messages()
        .into_iter()
        .filter(Message::is_from_bot);
    tops.map(whole).collect()
}

/// Makes #infra a tech channel beside #dev.
pub async fn add_infra(world: &World) -> Channel {
    let infra = world.channel("infra");
    world
        .set(
            "tech-channels",
            format!("{},{}", world.channel("dev").id(), infra.id()),
        )
        .await;
    world.settle().await;
    infra
}

#[track_caller]
fn assert_in_order(text: &str, parts: &[&str]) {
    let mut rest = text;
    for part in parts {
        rest = rest
            .split_once(part)
            .unwrap_or_else(|| panic!("{part:?} is missing or out of order in:\n{text}"))
            .1;
    }
}

#[tokio::test]
async fn the_digest_groups_by_channel_and_ranks_by_reactions_and_replies() {
    let world = World::new().await;
    let dev = world.channel("dev");
    let infra = add_infra(&world).await;
    let [mina, joon, sora] = ["mina", "joon", "sora"].map(|name| world.member(name));
    mina.say(&dev, "Unnoticed tip").await;
    let discussed = mina.say(&dev, "Discussed tip\nwith a second line").await;
    let loved = joon.say(&infra, "Loved tip").await;
    joon.reply(&discussed, "How so?").await;
    for fan in [&mina, &sora] {
        fan.react(&loved, "tada").await;
    }

    world.at(MONDAY).await;

    let [digest] = &digests(&world)[..] else {
        panic!("one digest")
    };
    let listing = [
        "3 posts from 2 people",
        "#infra",
        "Loved tip",
        "joon · 👍 2",
        "#dev",
        "Discussed tip",
    ];
    assert_in_order(digest, &listing);
    assert_in_order(
        digest,
        &[
            "with a second line",
            "mina · 💬 1",
            "Unnoticed tip",
            "🥇 mina · 2 posts",
            "🥈 joon",
        ],
    );
    let json = world.channel("digest").bot_messages()[0].json().to_string();
    assert_contains!(json, loved.permalink());
    let id = world
        .count(sql!("SELECT id FROM posts WHERE title = 'Loved tip'"))
        .await;
    let top = world.channel("digest").bot_messages()[0].json().clone();
    let button = top["blocks"]
        .as_array()
        .unwrap()
        .iter()
        .find_map(|block| block.get("accessory"))
        .unwrap();
    assert_eq!(
        (&button["action_id"], &button["value"]),
        (&json!("archive:post"), &json!(id.to_string()))
    );
}

#[tokio::test]
async fn a_shared_note_counts_for_its_author_and_chatter_joins_bots_and_the_digest_do_not() {
    let world = World::new().await;
    let mina = world.member("mina");
    let joon = world.member("joon");
    let dev = world.channel("dev");
    share_a_note(
        &world,
        &mina,
        &format!("Sparse checkout\n{}", "and so on ".repeat(900)),
    )
    .await;
    world
        .set(
            "tech-channels",
            format!("{},{}", dev.id(), world.channel("digest").id()),
        )
        .await;
    mina.command("/til my private note").await;
    dev.invite(&world.member("newcomer"));
    world
        .add(Person::new("ci").bot())
        .say(&dev, "Build 42 has passed")
        .await;
    for chatter in ["thanks!", "ㅋㅋㅋ", ":tada:"] {
        joon.say(&dev, chatter).await;
    }

    world.at(MONDAY).await;
    world.at(NEXT_MONDAY).await;

    let [digest] = &digests(&world)[..] else {
        panic!("the second week was empty")
    };
    assert_in_order(
        digest,
        &["1 post from 1 person", "Sparse checkout", "🥇 mina"],
    );
    assert_lacks!(digest, "💬");
}

#[tokio::test]
async fn it_reads_again_what_happened_while_every_pod_was_down() {
    let mut world = World::new().await;
    let mina = world.member("mina");
    let dev = world.channel("dev");
    world.at("2027-01-11 08:50").await;
    let edited = mina.say(&dev, "Old wording").await;
    let deleted = mina.say(&dev, "Regretted").await;
    mina.say(
        &dev,
        Draft::new("Eight days before").at(seoul("2027-01-04 08:59")),
    )
    .await;
    mina.say(
        &dev,
        Draft::new("Just within the week").at(seoul("2027-01-04 09:01")),
    )
    .await;
    world.stop_pods().await;
    world.slack.set_events(Events::Drop);
    mina.edit(&edited, "New wording").await;
    mina.delete(&deleted).await;
    mina.say(&dev, "Posted in the dark").await;

    world.jump(TimeDelta::minutes(20)).await;
    world.start_pods().await;

    let [digest] = &digests(&world)[..] else {
        panic!("one digest")
    };
    assert_in_order(
        digest,
        &[
            "3 posts",
            "Just within the week",
            "New wording",
            "Posted in the dark",
        ],
    );
}

#[tokio::test]
async fn a_channel_that_cannot_be_read_is_reported_and_caught_up_without_gap_or_overlap() {
    let world = World::new().await;
    let dev = world.channel("dev");
    let infra = add_infra(&world).await;
    let mina = world.member("mina");
    let admin = world.admin("ada");
    admin.open_home().await;
    mina.say(&infra, "Infra week one").await;
    world.at("2027-01-11 08:59").await;
    mina.say(&dev, "Dev week one").await;

    let refusal = Fault::Fail(Failure::Error("not_in_channel"));
    world
        .slack
        .on("conversations.history")
        .in_channel(&infra)
        .always()
        .inject(refusal);
    world.at(MONDAY).await;
    assert_contains!(
        admin
            .sees_dm("could not read one tech channel")
            .await
            .text(),
        "#infra"
    );
    world.slack.heal();
    mina.say(&dev, "Dev week two").await;
    world.at(NEXT_MONDAY).await;

    let [first, second] = &digests(&world)[..] else {
        panic!("two digests")
    };
    assert_in_order(first, &["1 post", "Dev week one"]);
    assert_in_order(second, &["2 posts", "Infra week one", "Dev week two"]);
    assert_eq!(admin.dm_channel().bot_messages().len(), 1);
}

#[tokio::test]
async fn a_digest_that_never_arrived_is_carried_into_the_next() {
    let world = World::new().await;
    let mina = world.member("mina");
    let dev = world.channel("dev");
    mina.say(&dev, "From week one").await;
    let refusal = Fault::Fail(Failure::Error("restricted_action"));
    world
        .slack
        .on("chat.postMessage")
        .in_channel(&world.channel("digest"))
        .inject(refusal);
    world.at(MONDAY).await;
    assert_eq!(
        world.cli(&["digest", "list", "--json"]).await.json()[0]["delivered"],
        false
    );

    mina.say(&dev, "From week two").await;
    world.at(NEXT_MONDAY).await;

    let [digest] = &digests(&world)[..] else {
        panic!("one digest")
    };
    assert_in_order(digest, &["From week one", "From week two"]);
    assert_eq!(
        world
            .count(sql!("SELECT count(*) FROM outbox WHERE state = 'parked'"))
            .await,
        0
    );
    assert_eq!(
        world
            .cli(&["digest", "list", "--json"])
            .await
            .json()
            .as_array()
            .unwrap()
            .len(),
        1
    );
}

#[tokio::test]
async fn a_short_outage_of_slack_only_delays_the_digest() {
    let world = World::new().await;
    world
        .member("mina")
        .say(&world.channel("dev"), "Worth the wait")
        .await;
    world.at("2027-01-11 08:59").await;
    world
        .slack
        .on("conversations.history")
        .always()
        .inject(Fault::Fail(Failure::Status(503)));
    world.at(MONDAY).await;
    assert!(digests(&world).is_empty());

    world.slack.heal();
    world.advance(TimeDelta::minutes(1)).await;

    assert_contains!(digests(&world)[0], "Worth the wait");
}

#[tokio::test]
async fn five_hundred_long_posts_arrive_whole_with_the_best_on_top() {
    let world = World::new().await;
    let channels = [world.channel("dev"), add_infra(&world).await];
    let authors: Vec<Member> = (0..20)
        .map(|number| world.member(&format!("{}{number}", "n".repeat(70))))
        .collect();
    world.slack.set_events(Events::Drop);
    for number in 0..500 {
        let text = format!(
            "tip-{number:03} {}\n{}",
            "긴 제목 &amp; ".repeat(20),
            "&lt;본문&gt; ".repeat(60)
        );
        let post = authors[number % 20].say(&channels[number % 2], text).await;
        if number == 499 {
            authors[0].react(&post, "tada").await;
        }
    }

    world.at(MONDAY).await;

    let [digest] = &digests(&world)[..] else {
        panic!("one digest")
    };
    assert!((0..500).all(|number| digest.matches(&format!("tip-{number:03}")).count() == 1));
    assert_in_order(
        &world.channel("digest").messages()[0].text(),
        &["tip-499", "tip-001", "490 more in the thread"],
    );
    let largest = world
        .channel("digest")
        .bot_messages()
        .iter()
        .map(|sent| sent.json()["blocks"].to_string().chars().count())
        .max();
    assert!(largest < Some(12_000), "{largest:?}");
}

#[tokio::test]
async fn someone_who_opts_out_leaves_the_hall_of_fame_but_not_the_list() {
    let world = World::new().await;
    world.set("locale", "ko").await;
    let mina = world.member("mina");
    let joon = world.member("joon");
    let dev = world.channel("dev");
    mina.say(&dev, "부분 인덱스는 작다").await;
    joon.say(&dev, "워크트리는 편하다").await;

    mina.open_home().await;
    mina.click("Leave the hall of fame").await;
    mina.sees_home("Join the hall of fame").await;
    world.at(MONDAY).await;

    let digest = digests(&world).remove(0);
    let (listing, hall) = digest.split_once("명예의 전당").unwrap();
    assert_contains!(listing, "mina");
    assert_contains!(hall, "🥇 joon · 글 1개");
    assert_lacks!(hall, "mina");
}
