//! An erasure leaves nothing anywhere, whatever is waiting or under way.

use std::{
    collections::BTreeSet,
    io::{Cursor, Write},
    time::Duration,
};

use redis::Commands;
use tilbot::{
    db::erasure,
    features::privacy,
    workspace::{audit::Actor, people},
};
use tokio::sync::Notify;

use crate::{
    assert_contains, assert_lacks,
    privacy::{columns, tables_holding},
    support::*,
};

const WORD: &str = "zanzibar";
const NONE: [&str; 0] = [];

/// A new table belongs here only if it can hold nobody's words, name or id. Otherwise give it a row
/// in `live_fully`.
const IMPERSONAL: &[&str] = &[
    "clock",
    "codes",
    "continuity",
    "days_off",
    "digest_cursors",
    "digest_entries",
    "digests",
    "drops",
    "installation",
    "lineage",
    "pace",
    "parkings",
    "pods",
    "removed_notes",
    "retimings",
    "runs",
    "seaql_migrations",
    "search_backlog",
    "search_changes",
    "search_entries",
    "search_synonyms",
    "set_aside",
    "settings",
    "sqlite_sequence",
    "tech_channels",
];

fn zip_of(notes: usize) -> Draft {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for number in 0..notes {
        zip.start_file(
            format!("{number}.md"),
            zip::write::SimpleFileOptions::default(),
        )
        .unwrap();
        write!(zip, "Imported {WORD} note {number}").unwrap();
    }
    Draft::new("").file(Upload::new(
        &format!("{WORD}.zip"),
        zip.finish().unwrap().into_inner(),
    ))
}

fn refuse(world: &World, method: &str, code: &'static str) {
    world
        .slack
        .on(method)
        .always()
        .inject(Fault::Fail(Failure::Error(code)));
}

async fn erase(world: &World, person: &Member) {
    let actor = Actor::CommandLine("test".into());
    privacy::Erasure::new(&tilbot::app::registry_for_command())
        .erase(&world.ctx, &actor, &person.id().to_string().into())
        .await
        .unwrap();
}

async fn edit_newest(world: &World, author: &Member, text: &str) {
    author.open_home().await;
    author.on_home().click("Edit").await;
    author.sees_modal("Edit").await;
    author.fill("Note", text).await;
    author.submit().await;
    world.settle().await;
}

/// Uses every feature, and leaves messages and jobs in every state of waiting.
async fn live_fully(world: &World, mina: &Member) {
    let dev = world.channel("dev");
    let reader = world.member("reader");
    let id = mina.id().to_string();
    let post = mina
        .say(
            &dev,
            format!("A {WORD} post about how indexes speed up queries"),
        )
        .await;
    let aside = mina
        .say(
            &world.channel("secret").make_private(),
            format!("A {WORD} aside"),
        )
        .await;
    for (member, message) in [
        (mina, &post),
        (mina, &aside),
        (&reader, &post),
        (&reader, &aside),
    ] {
        member.shortcut("archive:bookmark", message).await;
    }
    mina.dm(zip_of(30)).await;
    mina.dm(format!("A {WORD} draft for the trash")).await;
    world.at("2027-01-08 19:00").await;
    world.at("2027-01-09 00:00").await;
    mina.dm(Draft::new(format!("A {WORD} note with a quote")).forwarding(&aside))
        .await;
    world.settle().await;
    mina.open_home().await;
    mina.on_home().click("Done").await;
    mina.sees_home("Today's notes").await;
    mina.on_home().click("Share").await;
    mina.sees_modal("to include").await;
    mina.submit().await;
    world.at("2027-01-11 09:00").await;
    assert_contains!(world.channel("digest").bot_messages()[0].text(), WORD);

    let channel = dev.id().to_string();
    let period = ["--shared-from", "2027-01-01", "--shared-to", "2027-01-11"];
    let create = [
        "drop",
        "create",
        "--title",
        "Coffee",
        "--quantity",
        "5",
        "--channel",
        &channel,
    ];
    world.cli(&[&create[..], &period].concat()).await.ok();
    world.settle().await;
    assert_contains!(
        crate::drops_slack::claim(world, mina, &dev.shows("Coffee").await).await,
        "You won"
    );
    mina.dm(format!("An open {WORD} draft")).await;
    mina.command(&format!("/til A shared {WORD} note")).await;
    mina.sees_home("A shared").await;
    mina.on_home().click("Share").await;
    world.settle().await;
    refuse(world, "chat.update", "cant_update_message");
    edit_newest(world, mina, &format!("An edited {WORD} note")).await;
    mina.on_home().click("Turn reminders off").await;

    let share_another = async |text: &str| {
        mina.command(&format!("/til {text} {WORD}")).await;
        mina.sees_home(text).await;
        mina.on_home().near(text).click("Share").await;
        world.settle().await;
    };
    world
        .slack
        .on("chat.postMessage")
        .containing("Parked")
        .inject(Fault::Fail(Failure::Error("restricted_action")));
    share_another("Parked").await;
    // Slack's event about the message would end the doubt.
    world.slack.set_events(Events::Drop);
    world
        .slack
        .on("chat.postMessage")
        .containing("Unsure")
        .inject(Fault::LoseReply(Failure::Disconnect));
    share_another("Unsure").await;
    world.slack.set_events(Events::Deliver);
    share_another("Queued").await;
    refuse(world, "files.getUploadURLExternal", "file_uploads_disabled");
    mina.on_home().click("Export my notes").await;
    world
        .slack
        .on("download")
        .always()
        .inject(Fault::Fail(Failure::Status(503)));
    mina.dm(zip_of(1)).await;
    mina.on_home().fill("Search", WORD).await;
    world.settle().await;

    let waiting = sql!(
        "SELECT DISTINCT state FROM outbox WHERE payload LIKE $1 ORDER BY 1",
        format!("%{WORD}%")
    );
    assert_eq!(
        world.ctx.db.values::<String>(waiting).await.unwrap(),
        ["parked", "queued", "unsure"]
    );
    let states = sql!(
        "SELECT DISTINCT state FROM notes WHERE author = $1 ORDER BY 1",
        id
    );
    assert_eq!(
        world.ctx.db.values::<String>(states).await.unwrap(),
        ["done", "draft", "trashed"]
    );
    // As from a time when the pods shared no Redis.
    let place = sql!(
        "INSERT INTO home_states VALUES ($1, $2, 0, 1) ON CONFLICT DO NOTHING",
        id,
        WORD
    );
    world.ctx.db.run(place).await.unwrap();
}

/// This installation's keys and hashes in Redis, or the bytes of its SQLite files.
fn outside_the_tables(world: &World) -> String {
    let Some(url) = &world.store.redis_url else {
        // In another process: closing the files in this one would drop SQLite's locks on them.
        let read = std::process::Command::new("sh")
            .args(["-c", "cat tilbot.db*"])
            .current_dir(&world.folder)
            .output();
        return String::from_utf8_lossy(&read.unwrap().stdout).into_owned();
    };
    let mut redis = redis::Client::open(url.as_str())
        .unwrap()
        .get_connection()
        .unwrap();
    let keys: Vec<String> = redis.keys(world.ctx.cache.key(format_args!("*"))).unwrap();
    let contents = |key: String| {
        let kind: String = redis::cmd("TYPE").arg(&key).query(&mut redis).unwrap();
        let value: redis::Value = match kind.as_str() {
            "string" | "none" => redis.get(&key),
            "hash" => redis.hgetall(&key),
            "set" => redis.smembers(&key),
            "zset" => redis.zrange(&key, 0, -1),
            "list" => redis.lrange(&key, 0, -1),
            _ => redis.xrange_all(&key),
        }
        .unwrap();
        format!("{key} {value:?}\n")
    };
    keys.into_iter().map(contents).collect()
}

async fn nothing_is_left(world: World) {
    let mina = world.member("mina-quokka");
    let id = mina.id().to_string();
    live_fully(&world, &mina).await;
    let mut untried: BTreeSet<String> = columns(&world)
        .await
        .into_iter()
        .map(|(table, _)| table)
        .collect();
    for table in [
        tables_holding(&world, WORD).await,
        tables_holding(&world, &id).await,
    ]
    .concat()
    {
        untried.remove(&table);
    }
    untried.retain(|table| !IMPERSONAL.contains(&&**table) && !table.starts_with("search_terms"));
    // A vector has no words to look for, so its row is looked for instead.
    assert_eq!(Vec::from_iter(untried), ["erasures", "search_vectors"]);
    let note_vectors = || sql!("SELECT count(*) FROM search_vectors WHERE kind = 'note'");
    assert!(world.count(note_vectors()).await > 0);
    assert!(outside_the_tables(&world).contains(WORD));

    world.cli(&["erase", "--user", &id, "--yes"]).await.ok();
    let notes = sql!("SELECT count(*) FROM notes WHERE state = 'done'");
    assert_eq!(world.count(note_vectors()).await, world.count(notes).await);
    assert!(!outside_the_tables(&world).contains("A zanzibar draft"));
    assert!(world.store.is_embedded() || !outside_the_tables(&world).contains(WORD));

    // What may be in Slack is looked for and deleted, and the digest's redrawing is still refused.
    world.settle().await;
    for _ in 0..3 {
        world.advance(TimeDelta::minutes(5)).await;
    }
    for trace in [WORD, "quokka"] {
        assert_eq!(tables_holding(&world, trace).await, NONE, "{trace}");
        assert!(!outside_the_tables(&world).contains(trace), "{trace}");
    }
    assert_eq!(tables_holding(&world, &id).await, ["audit", "erasures"]);
    assert_lacks!(
        world
            .channel("dev")
            .bot_messages()
            .iter()
            .map(Message::text)
            .collect::<String>(),
        WORD
    );
}

#[tokio::test]
async fn nothing_is_left_in_any_table_or_in_redis() {
    nothing_is_left(World::new().await).await;
}

#[tokio::test]
async fn nothing_is_left_in_the_sqlite_files() {
    let mut world = World::embedded().await;
    world.start_pods().await;
    nothing_is_left(world).await;
}

#[tokio::test]
async fn an_import_that_is_under_way_adds_nothing_afterwards() {
    let world = World::new().await;
    let mina = world.member("mina");
    mina.dm(zip_of(4000)).await;
    let imported = async || world.count(sql!("SELECT count(*) FROM notes")).await;
    let so_far = eventually("the import has begun", async || {
        Some(imported().await).filter(|count| *count > 0)
    })
    .await;

    erase(&world, &mina).await;
    world.settle().await;

    assert!(so_far < 4000);
    assert_eq!(tables_holding(&world, WORD).await, NONE);
    assert_eq!(
        tables_holding(&world, &mina.id().to_string()).await,
        ["audit", "erasures"]
    );
}

#[tokio::test]
async fn late_events_and_slow_requests_store_nothing_and_the_person_can_start_afresh() {
    let world = World::new().await;
    let mina = world.member("mina");
    let jun = world.member("jun");
    world.slack.set_events(Events::Hold);
    mina.dm(format!("A {WORD} draft")).await;
    mina.dm(zip_of(1)).await;
    let mut gate = world
        .slack
        .on("users.info")
        .containing(&jun.id().to_string())
        .hold_before_effect();
    let ctx = &world.pods[0].ctx;
    let slow = people::find(ctx, &mina.id().to_string().into())
        .await
        .unwrap();
    let erasing = async {
        gate.arrived().await;
        erase(&world, &jun).await;
        gate.release().await;
    };
    let lookup = async {
        people::find(ctx, &jun.id().to_string().into())
            .await
            .unwrap()
    };
    tokio::join!(lookup, erasing);

    erase(&world, &mina).await;
    world.slack.release_events().await;
    world.slack.set_events(Events::Deliver);
    world.advance(TimeDelta::seconds(5)).await;

    assert!(slow.refuse_if_erased(ctx).await.is_err());
    assert_eq!(tables_holding(&world, WORD).await, NONE);
    for person in [&mina, &jun] {
        assert_eq!(
            tables_holding(&world, &person.id().to_string()).await,
            ["audit", "erasures"]
        );
    }
    assert_contains!(mina.command("/til Afresh").await.body, "Saved");
}

fn choose_preferences(person: &str) -> tilbot::db::Write {
    let row = tilbot::workspace::entities::preference::ActiveModel {
        person: sea_orm::Set(person.into()),
        ..Default::default()
    };
    tilbot::db::Insert::one(row).into()
}

#[tokio::test]
async fn an_erasure_waits_for_a_write_that_has_passed_the_guard_and_then_removes_it() {
    let world = World::without_pods().await;
    let mina = world.member("mina");
    let id = mina.id().to_string();
    let write = &choose_preferences(&id).unless_erased_since(id.as_str(), world.ctx.now());
    let has_written = &Notify::new();
    let commit_late = world.ctx.db.transaction("choose", |tx| async move {
        assert_eq!(tx.execute("choose", write.clone()).await?, 1);
        has_written.notify_one();
        tokio::time::sleep(Duration::from_secs(1)).await;
        Ok(())
    });
    let erase_meanwhile = async {
        has_written.notified().await;
        erase(&world, &mina).await;
    };
    let (committed, ()) = tokio::join!(commit_late, erase_meanwhile);
    committed.unwrap();

    assert_eq!(tables_holding(&world, &id).await, ["audit", "erasures"]);
}

#[tokio::test]
async fn a_statement_that_began_before_an_erasure_was_committed_sees_it() {
    let world = World::without_pods().await;
    let has_begun = &Notify::new();
    let commit_late = world.ctx.db.transaction("erase", |tx| async move {
        erasure::hold_writers(&tx, &"U1".into()).await?;
        tx.run(sql!(
            "INSERT INTO erasures (person, at, under_way) VALUES ('U1', :now, TRUE)"
        ))
        .await?;
        has_begun.notify_one();
        tokio::time::sleep(Duration::from_secs(1)).await;
        Ok(())
    });
    let write_meanwhile = async {
        has_begun.notified().await;
        let write = choose_preferences("U1").unless_erased_since("U1", tilbot::db::expr::now());
        world.ctx.db.execute("choose", write).await
    };
    let (committed, written) = tokio::join!(commit_late, write_meanwhile);
    committed.unwrap();

    assert_eq!(written.unwrap(), 0);
}

#[tokio::test]
async fn an_interrupted_erasure_of_many_notes_takes_no_new_ones_and_is_completed_by_a_pod() {
    let mut world = World::without_pods().await;
    let mina = world.member("mina");
    let id = mina.id().to_string();
    let many = sql!(
        "WITH RECURSIVE numbers (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < 12000)
         INSERT INTO notes (id, author, state, created_at, finished_at, body) SELECT n, $1, 'done', 0, 0, $2 FROM numbers",
        id,
        WORD
    );
    world.ctx.db.run(many).await.unwrap();
    let left = async |world: &World| world.count(sql!("SELECT count(*) FROM notes")).await;
    let begun = eventually("it has begun", async || {
        (world.count(sql!("SELECT count(*) FROM erasures")).await == 1).then_some(())
    });
    tokio::select! {
        () = erase(&world, &mina) => panic!("it was not interrupted"),
        () = begun => {}
    }
    assert!(left(&world).await > 0);
    world.start_pods().await;

    assert_contains!(mina.command("/til Too early").await.body, "being erased");
    world.advance(TimeDelta::minutes(5)).await;

    assert_eq!(left(&world).await, 0);
    world.advance(TimeDelta::seconds(5)).await;
    assert_contains!(mina.command("/til Afresh").await.body, "Saved");
}

#[tokio::test]
async fn a_refused_update_keeps_no_text_once_it_is_edited_out_or_deleted() {
    let world = World::new().await;
    let mina = world.member("mina");
    mina.dm("A harmless start").await;
    mina.on(&mina.sees_dm("This is now a draft").await)
        .click("Done")
        .await;
    mina.sees_home("Today's notes").await;
    mina.on_home().click("Share").await;
    world.settle().await;
    refuse(&world, "chat.update", "cant_update_message");

    edit_newest(&world, &mina, &format!("The password is {WORD}")).await;
    assert_contains!(tables_holding(&world, WORD).await.join(" "), "outbox");
    edit_newest(&world, &mina, "The password is quokka").await;
    assert_eq!(tables_holding(&world, WORD).await, NONE);

    mina.on_home().click("Delete").await;
    mina.sees_modal("for good").await;
    mina.submit().await;
    world.settle().await;
    assert_eq!(tables_holding(&world, "quokka").await, NONE);
}
