use futures::future::join_all;

use crate::{assert_contains, assert_lacks, support::*};

/// Creates "Coffee" in #dev, and returns its id.
async fn create(world: &World, quantity: &str, more: &[&str]) -> String {
    let dev = world.channel("dev").id().to_string();
    let args = [
        &[
            "drop",
            "create",
            "--json",
            "--title",
            "Coffee",
            "--channel",
            &dev,
            "--quantity",
            quantity,
        ],
        more,
    ];
    let id = world.cli(&args.concat()).await.json()["id"].to_string();
    world.settle().await;
    id
}

/// Presses Claim, and returns the private answer.
pub async fn claim(world: &World, member: &Member, announcement: &Message) -> String {
    let before = member.ephemerals().len();
    member.on(announcement).click("Claim").await;
    world
        .slack
        .until("the answer", || {
            member.ephemerals().get(before).map(Message::text)
        })
        .await
}

fn code_in(answer: &str) -> String {
    answer.lines().last().unwrap().trim_matches('*').to_owned()
}

#[tokio::test]
async fn a_winner_gets_one_code_privately_by_one_dm_and_on_home() {
    let world = World::new().await;
    let mina = world.member("mina");
    let joon = world.member("joon");
    let dev = world.channel("dev");
    create(&world, "2", &["--opens-at", "2027-01-06 12:00"]).await;
    assert!(dev.bot_messages().is_empty());
    world.at("2027-01-06 12:00:01").await;
    let announcement = dev.shows("2 of 2 left").await;

    let won = claim(&world, &mina.via("gasan"), &announcement).await;
    let again = claim(&world, &mina.via("pangyo"), &announcement).await;
    world.settle().await;

    let code = code_in(&won);
    assert_contains!(won, "You won");
    assert_contains!(again, "already won");
    assert_eq!((code.len(), code_in(&again)), (19, code.clone()));
    let dms: Vec<String> = mina
        .dm_channel()
        .bot_messages()
        .iter()
        .map(|dm| code_in(&dm.text()))
        .collect();
    assert_eq!(dms, std::slice::from_ref(&code));
    assert_eq!(dev.bot_messages().len(), 1);
    assert_lacks!(dev.shows("1 of 2 left").await.text(), code);
    for (member, sees) in [(&mina, code.as_str()), (&joon, "No coupons yet")] {
        member.open_home().await;
        member.on_home().click("My coupons").await;
        member.sees_home(sees).await;
    }
}

#[tokio::test]
async fn the_announcement_ends_in_sold_out_and_comes_back_with_a_top_up() {
    let world = World::new().await;
    let id = create(&world, "5", &[]).await;
    let dev = world.channel("dev");
    let late = world.member("late");
    let announcement = dev.shows("5 of 5 left").await;
    let mut gate = world.slack.on("chat.update").hold_before_effect();

    let crowd: Vec<Member> = (0..12)
        .map(|number| world.member(&format!("m{number}")))
        .collect();
    let mut answers = vec![claim(&world, &crowd[0], &announcement).await];
    gate.arrived().await;
    answers.extend(
        join_all(
            crowd[1..]
                .iter()
                .map(|member| claim(&world, member, &announcement)),
        )
        .await,
    );
    gate.release().await;
    world.settle().await;

    let count = |words| {
        answers
            .iter()
            .filter(|answer| answer.contains(words))
            .count()
    };
    assert_eq!((count("You won"), count("Sold out")), (5, 7));
    assert_lacks!(dev.shows("Sold out").await.text(), "[Claim]");
    assert_eq!(world.slack.calls_to("chat.update").len(), 2);
    assert!(world.slack.calls_to("users.info").is_empty());

    world.cli(&["drop", "top-up", &id, "--to", "6"]).await.ok();
    assert_contains!(
        claim(&world, &late, &dev.shows("1 of 6 left").await).await,
        "You won"
    );
}

#[tokio::test]
async fn the_announcement_says_closed_at_the_closing_time_even_after_an_extension() {
    let world = World::new().await;
    let id = create(&world, "5", &["--closes-at", "2027-01-06 11:00"]).await;
    let dev = world.channel("dev");
    let mina = world.member("mina");
    world
        .cli(&["drop", "extend", &id, "--closes-at", "2027-01-06 12:00"])
        .await
        .ok();

    world.at("2027-01-06 11:30").await;
    assert_contains!(
        dev.shows("5 of 5 left").await.text(),
        "Closes Wed, Jan 6, 12:00"
    );
    world.at("2027-01-06 12:00:01").await;

    mina.on(&dev.shows("Closed: 0 of 5").await)
        .forge_click("drop:claim", &id)
        .await;
    mina.sees_ephemeral("This drop is closed").await;
    assert_eq!(dev.bot_messages().len(), 1);
}

#[tokio::test]
async fn the_audience_is_those_who_shared_with_amendments_and_freezes_at_the_opening() {
    let world = World::new().await;
    let dev = world.channel("dev");
    let [sharer, removed, added, latecomer] =
        ["sharer", "removed", "added", "latecomer"].map(|name| world.member(name));
    let period = [
        "--opens-at",
        "2027-01-06 12:00",
        "--shared-from",
        "2027-01-04",
        "--shared-to",
        "2027-01-08",
    ];
    let id = create(&world, "9", &period).await;
    let post = "Partial indexes skip rows: https://example.com/partial-indexes";
    let deleted_later = sharer.say(&dev, post).await;
    removed.say(&dev, post).await;
    let add = added.id().to_string();
    let remove = removed.id().to_string();
    let listed = world
        .cli(&[
            "drop", "audience", &id, "--json", "--add", &add, "--remove", &remove,
        ])
        .await
        .json();
    assert_eq!(listed, json!([sharer.id().to_string(), add]));

    world.at("2027-01-06 12:00:01").await;
    latecomer.say(&dev, post).await;
    sharer.delete(&deleted_later).await;
    assert_contains!(
        world
            .cli(&["drop", "audience", &id, "--add", &remove])
            .await
            .error(),
        "freezes at the opening"
    );

    let announcement = dev
        .shows("For those who shared in Jan 4, 2027 – Jan 8, 2027")
        .await;
    for member in [&sharer, &added] {
        assert_contains!(claim(&world, member, &announcement).await, "You won");
    }
    for member in [&removed, &latecomer] {
        assert_contains!(
            claim(&world, member, &announcement).await,
            "not eligible: this drop is for those who shared"
        );
    }
}

#[tokio::test]
async fn a_drop_is_claimed_only_by_our_own_people_and_only_through_its_own_door() {
    let world = World::new().await;
    let [api, _] = Api::of(&world);
    let in_slack = create(&world, "5", &[]).await;
    let for_api = api.create(json!({ "title": "T", "quantity": 5 })).await;
    let later = create(&world, "5", &["--opens-at", "2027-01-07 09:00"]).await;
    let announcement = world.channel("dev").share().shows("5 of 5 left").await;
    let mina = world.member("mina");
    let visitor = world.add(Person::new("visitor").external());

    assert_contains!(
        claim(&world, &visitor, &announcement).await,
        "only for members of the workspace"
    );
    assert_eq!(api.claim(&in_slack, &mina.id().to_string()).await.0, 403);
    let elsewhere = mina.say(&world.channel("digest"), "hello").await;
    for (place, id, answer) in [
        (&announcement, &for_api, "with the button"),
        (&elsewhere, &in_slack, "with the button"),
        (&announcement, &later, "Not open yet"),
    ] {
        let before = mina.ephemerals().len();
        mina.on(place).forge_click("drop:claim", id).await;
        assert_contains!(
            world
                .slack
                .until("the answer", || mina
                    .ephemerals()
                    .get(before)
                    .map(Message::text))
                .await,
            answer
        );
    }
    assert_eq!(world.count(sql!("SELECT count(*) FROM claims")).await, 0);

    // A customer who shares an id with a member is somebody else.
    assert_eq!(api.outcome(&for_api, &mina.id().to_string()).await, "won");
    mina.open_home().await;
    mina.on_home().click("My coupons").await;
    mina.sees_home("No coupons yet").await;
    assert!(mina.dm_channel().bot_messages().is_empty());
}

#[tokio::test]
async fn people_are_answered_in_the_language_that_sql_remembers() {
    let world = World::new().await;
    create(&world, "5", &[]).await;
    let mina = world.add(Person::new("mina").locale("ko-KR"));
    mina.via("gasan").open_home().await;
    world.advance(TimeDelta::hours(3)).await;

    let answer = claim(
        &world,
        &mina.via("pangyo"),
        &world.channel("dev").shows("5 of 5 left").await,
    )
    .await;

    assert_contains!(answer, "당첨됐어요");
    mina.sees_dm("쿠폰 코드예요").await;
}

#[tokio::test]
async fn an_erased_winners_coupon_stays_used_and_they_cannot_win_another() {
    let world = World::new().await;
    let id = create(&world, "2", &[]).await;
    let dev = world.channel("dev");
    let [mina, joon, late] = ["mina", "joon", "late"].map(|name| world.member(name));
    let announcement = dev.shows("2 of 2 left").await;
    let code = code_in(&claim(&world, &mina, &announcement).await);
    world.settle().await;

    world
        .cli(&["erase", "--user", &mina.id().to_string(), "--yes"])
        .await
        .ok();

    assert_contains!(
        claim(&world, &mina, &announcement).await,
        "your data was erased"
    );
    assert_ne!(code_in(&claim(&world, &joon, &announcement).await), code);
    late.on(&dev.shows("Sold out").await)
        .forge_click("drop:claim", &id)
        .await;
    late.sees_ephemeral("Sold out").await;
    let winners = world.cli(&["drop", "winners", &id, "--json"]).await.json();
    assert_eq!(
        [
            &winners[0]["user_id"],
            &winners[0]["code"],
            &winners[1]["name"]
        ],
        [&json!(null), &json!(code), &json!("joon")]
    );
}

#[tokio::test]
async fn a_title_notifies_nobody_and_a_drop_follows_its_channel_to_a_new_id() {
    let world = World::new().await;
    let dev = world.channel("dev");
    let mina = world.member("mina");
    let [api, _] = Api::of(&world);
    api.create(
        json!({ "title": "<!channel> @here", "quantity": 2, "channel": dev.id().to_string() }),
    )
    .await;
    assert!(dev.shows("2 of 2 left").await.notified().is_empty());
    world.settle().await;

    let dev = dev.change_id();
    world.settle().await;

    assert_contains!(
        claim(&world, &mina, &dev.shows("2 of 2 left").await).await,
        "You won"
    );
    assert!(mina.sees_dm("Your code").await.notified().is_empty());
    dev.shows("1 of 2 left").await;
}
