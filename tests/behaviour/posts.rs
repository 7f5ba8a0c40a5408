use sea_orm::{QueryFilter, QueryOrder};
use tilbot::content::{
    entities::post,
    posts::{self, Post},
    visibility::post_counts,
};

use crate::support::*;

/// The excerpts of the posts that may be shown, oldest first.
pub async fn shown(world: &World) -> Vec<String> {
    let posts = oldest_first(world, posts::store::visible()).await;
    posts.into_iter().map(|post| post.excerpt).collect()
}

async fn oldest_first(world: &World, posts: sea_orm::Select<post::Entity>) -> Vec<Post> {
    let in_order = posts.order_by_asc(post::Column::Ts);
    posts::store::read(&world.ctx.db, in_order).await.unwrap()
}

#[tokio::test]
async fn posts_follow_their_edits_and_deletions() {
    let world = World::new().await;
    let mina = world.member("mina");
    let dev = world.channel("dev");

    let kept = mina.say(&dev, "Partial indxes skip rows").await;
    let dropped = mina.say(&dev, "Wrong channel").await;
    mina.reply(&kept, "A reply is no post").await;
    mina.edit(&kept, "Partial indexes skip rows").await;
    mina.delete(&dropped).await;
    world.settle().await;

    assert_eq!(shown(&world).await, ["Partial indexes skip rows"]);
    assert_eq!(
        world
            .count(sql!("SELECT count(*) FROM posts WHERE body LIKE '%Wrong%'"))
            .await,
        0
    );
    world.advance(TimeDelta::days(1)).await;
    assert_eq!(world.count(sql!("SELECT max(replies) FROM posts")).await, 1);
}

/// Saves a note and shares it to the only tech channel.
pub async fn share_a_note(world: &World, author: &Member, text: &str) -> Message {
    author.command(&format!("/til {text}")).await;
    let saved = author.ephemerals().pop().unwrap();
    author.on(&saved).click("Share").await;
    world.settle().await;
    world.channel("dev").shows("TIL").await
}

#[tokio::test]
async fn events_that_come_backwards_or_twice_end_the_same() {
    let world = World::new().await;
    let mina = world.member("mina");
    let dev = world.channel("dev");
    world.slack.set_events(Events::Hold);
    let edited = mina.say(&dev, "first wording").await;
    mina.edit(&edited, "second wording").await;
    mina.edit(&edited, "third wording").await;
    let deleted = mina.say(&dev, "regretted at once").await;
    mina.delete(&deleted).await;
    world.slack.release_events_reversed().await;

    world.slack.set_events(Events::Duplicate);
    mina.say(&dev, "delivered twice").await;
    mina.react(&edited, "tada").await;
    world.advance(TimeDelta::minutes(1)).await;

    assert_eq!(shown(&world).await, ["third wording", "delivered twice"]);
    assert_eq!(
        world.count(sql!("SELECT max(reactions) FROM posts")).await,
        1
    );
}

#[tokio::test]
async fn an_event_asks_slack_nothing_and_mentions_are_named_within_a_minute() {
    let world = World::new().await;
    let [mina, _] = ["mina", "joon"].map(|name| world.member(name));
    world.slack.take_calls();

    mina.say(&world.channel("random").invite_bot(), "Not a tech channel")
        .await;
    mina.say(&world.channel("dev"), "@joon showed me bisect")
        .await;
    assert_eq!(world.slack.calls_to("users.info").len(), 0);
    world.advance(TimeDelta::minutes(1)).await;

    assert_eq!(shown(&world).await, ["@joon showed me bisect"]);
    assert_eq!(world.count(sql!("SELECT count(*) FROM posts")).await, 1);
}

#[tokio::test]
async fn adding_a_tech_channel_joins_it_and_reads_in_ninety_days() {
    let world = World::new().await;
    world.slack.configure(|config| config.page_size = 2);
    let mina = world.member("mina");
    let infra = world.channel("infra");
    for days in [91, 89, 30, 7, 1] {
        let written = world.now() - TimeDelta::days(days);
        mina.say(&infra, Draft::new(format!("{days} days ago")).at(written))
            .await;
    }

    let mut without_token = world.env("cli");
    without_token.remove("SLACK_BOT_TOKEN");
    run(
        world.folder.path(),
        &without_token,
        &["settings", "set", "tech-channels", &infra.id().to_string()],
    )
    .await
    .ok();
    world.settle().await;

    assert!(infra.has_bot());
    assert_eq!(
        shown(&world).await,
        ["89 days ago", "30 days ago", "7 days ago", "1 days ago"]
    );
}

#[tokio::test]
async fn missed_edits_and_deletions_of_old_posts_arrive_within_a_day() {
    let world = World::new().await;
    world.slack.configure(|config| config.page_size = 2);
    let mina = world.member("mina");
    let dev = world.channel("dev");
    let mut posts = Vec::new();
    for number in 0..7 {
        posts.push(mina.say(&dev, format!("tip number {number}")).await);
    }
    world.advance(TimeDelta::days(200)).await;

    world.slack.set_events(Events::Drop);
    for gone in [0, 3, 4, 6] {
        mina.delete(&posts[gone]).await;
    }
    mina.edit(&posts[1], "a better tip").await;
    assert_eq!(shown(&world).await.len(), 7);
    world.advance(TimeDelta::hours(13)).await;

    assert_eq!(
        shown(&world).await,
        ["a better tip", "tip number 2", "tip number 5"]
    );
}

#[tokio::test]
async fn a_channel_made_private_or_shared_leaves_within_five_minutes_without_an_event() {
    for close in [Channel::make_private, Channel::share] {
        let world = World::new().await;
        let dev = world.channel("dev");
        world.member("mina").say(&dev, "Soon to be secret").await;
        world.slack.set_events(Events::Drop);
        close(&dev);
        assert_eq!(shown(&world).await.len(), 1);

        world.advance(TimeDelta::minutes(3)).await;
        assert_eq!(shown(&world).await, [""; 0]);

        world.advance(TimeDelta::days(31)).await;
        assert_eq!(
            world
                .count(sql!("SELECT count(*) FROM posts WHERE body <> ''"))
                .await,
            0
        );
    }
}

#[tokio::test]
async fn a_channel_leaves_at_once_when_it_is_shared_or_taken_off_the_list() {
    let world = World::new().await;
    let dev = world.channel("dev");
    world.member("mina").say(&dev, "For our eyes").await;

    world.set("tech-channels", "").await;
    assert_eq!(shown(&world).await, [""; 0]);
    world.set("tech-channels", dev.id()).await;
    world.settle().await;
    assert_eq!(shown(&world).await, ["For our eyes"]);

    dev.share();
    world.settle().await;
    assert_eq!(shown(&world).await, [""; 0]);
}

#[tokio::test]
async fn a_post_keeps_its_id_when_its_channel_gets_another() {
    let world = World::new().await;
    let mina = world.member("mina");
    let dev = world.channel("dev");
    let post = mina.say(&dev, "Before the move").await;
    let id = world.count(sql!("SELECT id FROM posts")).await;

    dev.change_id();
    world.settle().await;
    world.advance(TimeDelta::seconds(5)).await;
    mina.edit(&post, "After the move").await;

    assert_eq!(shown(&world).await, ["After the move"]);
    assert_eq!(world.count(sql!("SELECT id FROM posts")).await, id);
}

#[tokio::test]
async fn two_changes_of_id_that_are_heard_of_in_reverse_strand_nothing() {
    let world = World::new().await;
    let mina = world.member("mina");
    let dev = world.channel("dev");
    let post = mina.say(&dev, "Before both moves").await;
    mina.shortcut("archive:bookmark", &post).await;
    world.settle().await;

    world.slack.set_events(Events::Hold);
    dev.change_id();
    dev.change_id();
    world.slack.release_events_reversed().await;
    world.settle().await;
    world.advance(TimeDelta::minutes(3)).await;

    assert_eq!(shown(&world).await, ["Before both moves"]);
    assert_eq!(channels_in_use(&world).await, [dev.id().to_string()]);
}

#[tokio::test]
async fn a_move_that_ends_after_the_next_one_strands_nothing() {
    let world = World::new().await;
    let mina = world.member("mina");
    let dev = world.channel("dev");
    let post = mina.say(&dev, "In the last batch").await;
    mina.shortcut("archive:bookmark", &post).await;
    let first_id = dev.id().to_string();
    for _ in 0..2 {
        dev.change_id();
        world.settle().await;
    }

    // As if the first move had been interrupted before these rows, and went on only now.
    let resume = [
        sql!("UPDATE posts SET channel = $1", first_id.clone()),
        sql!("UPDATE bookmarks SET channel = $1", first_id.clone()),
        sql!(
            "UPDATE schedules SET once_at = once_at + 1000, next_at = once_at + 1000 WHERE name = $1",
            format!("move-channel:{first_id}")
        ),
    ];
    for statement in resume {
        assert_eq!(world.ctx.db.run(statement).await.unwrap(), 1);
    }
    world.advance(TimeDelta::seconds(5)).await;

    assert_eq!(shown(&world).await, ["In the last batch"]);
    assert_eq!(channels_in_use(&world).await, [dev.id().to_string()]);
}

/// The ids of the channels that any post or bookmark is in.
async fn channels_in_use(world: &World) -> Vec<String> {
    let channels = sql!("SELECT channel FROM posts UNION SELECT channel FROM bookmarks");
    world.ctx.db.values(channels).await.unwrap()
}

#[tokio::test]
async fn the_names_of_a_posts_files_last_as_long_as_its_text() {
    let world = World::new().await;
    let mina = world.member("mina");
    let upload = Upload {
        name: "flamegraph.svg".into(),
        bytes: "<svg/>".into(),
    };
    let draft = Draft::new(format!("Profiled by <@{}>", mina.id())).file(upload);
    let post = mina.say(&world.channel("dev"), draft).await;
    let with_names = || sql!("SELECT count(*) FROM posts WHERE file_names = 'flamegraph.svg'");

    // Long enough for the post to be rewritten with the name of the person whom it mentions.
    world.advance(TimeDelta::minutes(2)).await;
    assert_eq!(
        world
            .count(sql!("SELECT count(*) FROM posts WHERE named"))
            .await,
        1
    );
    assert_eq!(world.count(with_names()).await, 1);

    mina.delete(&post).await;
    world.settle().await;
    assert_eq!(world.count(with_names()).await, 0);
}

#[tokio::test]
async fn an_erased_person_is_not_read_back_in_but_may_post_again() {
    let world = World::new().await;
    let mina = world.member("mina");
    let dev = world.channel("dev");
    let old = mina.say(&dev, "From before").await;
    world.advance(TimeDelta::seconds(5)).await;

    world
        .cli(&["erase", "--user", &mina.id().to_string(), "--yes"])
        .await
        .ok();
    // Long enough for the empty row to be pruned.
    world.advance(TimeDelta::days(8)).await;
    mina.edit(&old, "From before, edited").await;
    mina.say(&dev, "A fresh start").await;
    world.advance(TimeDelta::days(1)).await;

    assert_eq!(shown(&world).await, ["A fresh start"]);
}

#[tokio::test]
async fn sharers_are_the_authors_of_posts_and_shared_notes_but_not_of_chatter() {
    let world = World::new().await;
    let [mina, joon, sora] = ["mina", "joon", "sora"].map(|name| world.member(name));
    let dev = world.channel("dev");
    let start = world.now() - TimeDelta::seconds(1);
    mina.say(&dev, "git has worktrees").await;
    share_a_note(&world, &joon, "jq has a stream mode").await;
    sora.say(&dev, "thanks!").await;
    sora.command("/til a private note").await;

    let sharers = async |from| {
        let ids = posts::store::sharers(&world.ctx.db, from, from + TimeDelta::days(1))
            .await
            .unwrap();
        ids.into_iter()
            .map(|id| id.0)
            .collect::<std::collections::BTreeSet<_>>()
    };
    assert_eq!(
        sharers(start).await,
        [mina.id().to_string(), joon.id().to_string()].into()
    );
    assert!(sharers(start + TimeDelta::hours(1)).await.is_empty());
}

#[tokio::test]
async fn a_file_or_a_reply_sent_to_the_channel_counts() {
    let world = World::new().await;
    let mina = world.member("mina");
    let dev = world.channel("dev");
    let upload = Upload {
        name: "flamegraph.svg".into(),
        bytes: "<svg/>".into(),
    };
    let picture = mina.say(&dev, Draft::new("").file(upload)).await;
    mina.reply(
        &picture,
        Draft::new("The wide bar is JSON parsing").broadcast(),
    )
    .await;
    world.advance(TimeDelta::days(1)).await;

    let counted = oldest_first(&world, posts::store::visible().filter(post_counts())).await;
    let titles: Vec<_> = counted.iter().map(|post| &post.title).collect();
    assert_eq!(titles, ["flamegraph.svg", "The wide bar is JSON parsing"]);
}

#[tokio::test]
async fn a_note_whose_copy_is_deleted_in_slack_is_private_again_event_or_not() {
    for (events, wait) in [
        (Events::Deliver, TimeDelta::zero()),
        (Events::Drop, TimeDelta::hours(13)),
    ] {
        let world = World::new().await;
        let copy = share_a_note(&world, &world.member("mina"), "Shared in haste").await;
        world.advance(TimeDelta::days(1)).await;
        let shared = async || {
            world
                .count(sql!("SELECT count(*) FROM notes WHERE share IS NOT NULL"))
                .await
        };
        assert_eq!(shared().await, 1);

        world.slack.set_events(events);
        world.admin("ada").delete(&copy).await;
        world.advance(wait).await;
        world.advance(TimeDelta::minutes(2)).await;

        assert_eq!(shared().await, 0);
    }
}

#[tokio::test]
async fn reading_many_pages_of_history_again_loses_no_post_and_unshares_nothing() {
    let world = World::new().await;
    let mina = world.member("mina");
    let dev = world.channel("dev");
    world.slack.configure(|config| config.page_size = 2);
    let shared = share_a_note(&world, &mina, "Shared before the rest").await;
    for number in 0..7 {
        mina.say(&dev, format!("Post number {number}")).await;
    }

    world.advance(TimeDelta::days(1)).await;

    assert_eq!(shown(&world).await.len(), 8);
    assert_eq!(dev.bot_messages()[0].text(), shared.text());
}

#[tokio::test]
async fn a_crowd_of_posts_and_their_edits_arriving_at_once_all_end_as_edited() {
    let world = World::new().await;
    let mina = world.member("mina");
    let dev = world.channel("dev");
    let post_and_edit = async |number: usize| {
        let posted = mina.say(&dev, format!("First {number}")).await;
        mina.edit(&posted, format!("Second {number}")).await;
    };
    world.slack.set_events(Events::Hold);
    futures::future::join_all((0..20).map(post_and_edit)).await;
    world.slack.release_events_at_once().await;

    assert_eq!(
        shown(&world)
            .await
            .iter()
            .filter(|text| text.starts_with("Second"))
            .count(),
        20
    );
}

#[tokio::test]
async fn a_post_keeps_its_table_and_only_the_link_of_what_it_forwards() {
    let world = World::new().await;
    let mina = world.member("mina");
    let dev = world.channel("dev");
    let secret = mina
        .say(&world.channel("leads").make_private(), "The launch slips")
        .await;

    mina.say(
        &dev,
        Draft::new("").table(&[&["Engine", "ms"], &["SQLite", "3"]]),
    )
    .await;
    mina.say(&dev, Draft::new("").forwarding(&secret)).await;

    assert_eq!(
        shown(&world).await,
        ["Engine | ms SQLite | 3", secret.permalink()]
    );
}
