//! `tests/fixtures/` holds a small database for each engine. Every later migration has to carry it
//! forward whole.

use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use sea_orm::{ConnectionTrait, Database};

use crate::{archive::archive, assert_contains, support::*};

const POST: &str = "Worktrees share one repository between checkouts https://example.com/worktrees";

fn fixture_for(store: &Store) -> PathBuf {
    let name = if store.is_embedded() {
        "sqlite.sql"
    } else {
        "postgres.sql"
    };
    PathBuf::from(env!("CARGO_MANIFEST_DIR"))
        .join("tests/fixtures")
        .join(name)
}

/// The local Slack counts its ids up, so the same order gives the same ids.
fn cast(world: &World) -> (Member, Member, Channel) {
    (
        world.member("mina"),
        world.member("joon"),
        world.channel("general").invite_bot(),
    )
}

fn dump(store: &Store) -> String {
    let output = match store.database_url.strip_prefix("sqlite://") {
        Some(file) => Command::new("sqlite3").args([file, ".dump"]).output(),
        None => {
            Command::new(PathBuf::from(std::env::var_os("TEST_PG_BIN").unwrap()).join("pg_dump"))
                .args([
                    "--inserts",
                    "--no-owner",
                    "--no-privileges",
                    &store.database_url,
                ])
                .output()
        }
    };
    let output = output.unwrap();
    assert!(output.status.success(), "{output:?}");
    // Without comments, psql's own commands, and settings that only some versions of the server
    // know.
    let is_statement = |line: &&str| {
        !line.is_empty()
            && !["--", "\\", "SET "]
                .iter()
                .any(|start| line.starts_with(start))
    };
    String::from_utf8(output.stdout)
        .unwrap()
        .lines()
        .filter(is_statement)
        .flat_map(|line| [line, "\n"])
        .collect()
}

#[tokio::test]
#[ignore = "rewrites the fixture; scripts/make-fixtures runs it"]
async fn write_the_fixture() {
    let mut world = World::without_pods().await;
    let (mina, joon, general) = cast(&world);
    world.start_pods().await;
    mina.command("/til Partial indexes skip the rows that no query wants #postgres")
        .await;
    mina.open_home().await;
    mina.on_home().near("Partial indexes").click("Share").await;
    mina.command("/til 부분 인덱스는 필요한 행만 담는다").await;
    joon.say(
        &world.channel("dev"),
        Draft::new(POST).at(seoul("2027-01-06 09:00")),
    )
    .await;
    mina.shortcut(
        "archive:bookmark",
        &joon
            .say(&general, "Lunch is at noon on Fridays")
            .await
            .message,
    )
    .await;
    joon.dm("A draft that goes to the trash").await;
    let add = [
        "schedule",
        "add",
        "standup",
        "--cron",
        "5 9 * * 1",
        "--text",
        "Stand up",
        "--channel",
    ];
    world
        .cli(&[&add[..], &[&general.id().to_string()]].concat())
        .await
        .ok();
    let [api, _] = Api::of(&world);
    api.claim(
        &api.create(json!({ "title": "Coffee", "quantity": 2, "codes": ["LATTE-1", "LATTE-2"] }))
            .await,
        "early",
    )
    .await;
    for time in ["2027-01-08 19:00", "2027-01-09 00:00", "2027-01-11 09:00"] {
        world.at(time).await;
    }
    joon.dm("A draft that is still open").await;
    world.settle().await;
    world
        .slack
        .on("chat.postMessage")
        .always()
        .inject(Fault::Fail(Failure::Error("service_unavailable")));
    world.at("2027-01-11 09:05").await;
    world.stop_pods().await;

    fs::write(fixture_for(&world.store), dump(&world.store)).unwrap();
}

/// The fixture's database, not yet migrated, after the statements in `changes`.
async fn first_release(folder: &Path, changes: &str) -> Store {
    let store = Store::chosen(folder).await;
    let create = if store.is_embedded() { "?mode=rwc" } else { "" };
    let url = format!("{}{create}", store.database_url);
    let fixture = fs::read_to_string(fixture_for(&store)).unwrap();
    // Each on a connection of its own, since a dump empties the search path.
    for script in [&fixture, changes] {
        let old = Database::connect(&url).await.unwrap();
        old.execute_unprepared(script).await.unwrap();
        old.close().await.unwrap();
    }
    store
}

#[tokio::test]
async fn migrating_remembers_removals_and_clears_what_the_first_release_kept_by_mistake() {
    let changes = "
        INSERT INTO notes (id, author, state, created_at) VALUES
            (1, 'U1', 'done', 0), (12, 'U1', 'done', 0), (3, 'USLACK', 'draft', 0), (4, 'U0TILBOT01', 'done', 0);
        INSERT INTO draft_parts (dm, ts, note, version) VALUES ('D9', '1.0', 3, '1.0');
        INSERT INTO posts (id, channel, ts, state, posted_at, stored_at, author) VALUES
            (1, 'C9', '1.0', 'live', 0, 0, 'USLACK'), (2, 'C9', '2.0', 'live', 0, 0, 'U1');
        INSERT INTO outbox (id, key, op, target, state, payload, lane, conversation, priority, created_at, due_at) VALUES
            (100, 'removed:12:3', 'post', NULL, 'sent', NULL, 'U1', 'U1', 0, 0, 0),
            (101, 'edited', 'update', 'a', 'parked', 'text', 'U1', 'U1', 0, 0, 0),
            (102, 'later', 'update', 'a', 'sent', NULL, 'U1', 'U1', 0, 0, 0),
            (103, 'deleted', 'update', 'b', 'parked', 'text', 'U1', 'U1', 0, 0, 0),
            (104, 'delete:b', 'delete', 'b', 'sent', NULL, 'U1', 'U1', 0, 0, 0),
            (105, 'current', 'update', 'c', 'parked', 'text', 'U1', 'U1', 0, 0, 0);";
    let folder = tempfile::tempdir().unwrap();
    let world = World::on(first_release(folder.path(), changes).await).await;

    for (query, expected) in [
        ("SELECT note FROM removed_notes", vec![12]),
        (
            "SELECT id FROM notes WHERE id BETWEEN 1 AND 12 ORDER BY id",
            vec![1, 12],
        ),
        ("SELECT note FROM draft_parts WHERE dm = 'D9'", vec![]),
        ("SELECT id FROM posts WHERE channel = 'C9'", vec![2]),
        ("SELECT id FROM outbox WHERE payload = 'text'", vec![105]),
    ] {
        let ids: Vec<i64> = world.ctx.db.values(sql!(query)).await.unwrap();
        assert_eq!(ids, expected, "{query}");
    }
}

#[tokio::test]
async fn a_database_of_the_first_release_is_migrated_with_everything_in_it() {
    let folder = tempfile::tempdir().unwrap();
    let store = first_release(folder.path(), "SELECT 1").await;

    let mut world = World::on(store).await;
    let (mina, joon, general) = cast(&world);
    joon.say(
        &world.channel("dev"),
        Draft::new(POST).at(seoul("2027-01-06 09:00")),
    )
    .await;
    world.jump(seoul("2027-01-11 09:10") - world.now()).await;

    let printed = async |line: &str| world.cli(&line.split(' ').collect::<Vec<_>>()).await.ok();
    for (command, expected) in [
        (
            &*format!("search 인덱스 --user {}", mina.id()),
            "부분 인덱스는",
        ),
        (
            &format!("search partial --user {}", joon.id()),
            "Partial indexes",
        ),
        (
            &format!("search worktrees --user {}", mina.id()),
            "Worktrees share",
        ),
        ("schedule list", "standup"),
        ("schedule history til-reminder", "succeeded"),
        ("outbox list", "service_unavailable"),
        ("digest show", "Worktrees share"),
        ("audit", "schedule add"),
    ] {
        assert_contains!(printed(command).await, expected);
    }
    let drop = world
        .ctx
        .db
        .value::<i64>(sql!("SELECT id FROM drops"))
        .await
        .unwrap()
        .to_string();

    world.start_pods().await;
    assert_eq!(general.bot_messages().len(), 1, "the post that was waiting");
    let [api, _] = Api::of(&world);
    assert_eq!(api.claim(&drop, "early").await.1["code"], "LATTE-1");
    assert_eq!(api.claim(&drop, "late").await.1["code"], "LATTE-2");
    assert_contains!(joon.open_home().await.text(), "A draft that is still open");
    assert_contains!(joon.home().text(), "A draft that goes to the trash");
    let kept = archive(&world, &mina).await;
    ["Partial indexes", "부분 인덱스는", "Lunch is at noon"]
        .iter()
        .for_each(|text| assert_contains!(kept, text));
    mina.command("/til Written after the upgrade").await;
    world.at("2027-01-18 09:05").await;
    assert_eq!(general.bot_messages().len(), 2);
}
