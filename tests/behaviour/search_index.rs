//! The index looks after itself, and no answer depends on which pod gives it.

use std::{
    collections::BTreeSet,
    fs,
    os::unix::fs::{PermissionsExt, symlink},
    path::{Path, PathBuf},
};

use nix::sys::signal::Signal;
use tilbot::db::feed;
use tokio::sync::Notify;

use super::{NOTHING, find, import, indexed, reply, titles};
use crate::{assert_contains, assert_lacks, support::*};

pub(super) fn root(world: &World) -> PathBuf {
    world.folder.path().join("index")
}

pub(super) fn first_slot(world: &World) -> PathBuf {
    root(world).join("index-0")
}

pub(super) fn files_under(folder: &Path) -> impl Iterator<Item = PathBuf> {
    let entries = walkdir::WalkDir::new(folder).into_iter().flatten();
    let files = entries.filter(|entry| entry.file_type().is_file());
    files.map(|entry| entry.into_path())
}

/// Every commit then fails as on a full disk, at its last step.
pub(super) fn fill_disk(slot: &Path) -> PathBuf {
    let draft = slot.join("meta.draft");
    // A commit that is under way has a file of that name for a moment.
    while let Err(error) = symlink("/dev/full", &draft) {
        assert_eq!(error.kind(), std::io::ErrorKind::AlreadyExists);
    }
    draft
}

/// As a pod of 0.1.0 would write them: with no word to the index.
fn insert_notes(author: &Member, ids: std::ops::RangeInclusive<i64>, body: &str) -> Sql {
    sql!(
        "WITH RECURSIVE numbers (n) AS (SELECT CAST($1 AS BIGINT) UNION ALL SELECT n + 1 FROM numbers WHERE n < $2)
         INSERT INTO notes (id, author, state, created_at, finished_at, title, body)
         SELECT n, $3, 'done', 0, n, $4, $4 FROM numbers",
        *ids.start(),
        *ids.end(),
        author.id().to_string(),
        body
    )
}

pub(super) async fn run_sql(world: &World, statement: Sql) {
    world.ctx.db.run(statement).await.unwrap();
}

async fn total(world: &World, person: &Member, typed: &str) -> usize {
    find(world, person, typed, true).await.total.unwrap()
}

#[tokio::test]
async fn what_one_pod_has_acknowledged_the_other_finds_at_once() {
    let world = World::new().await;
    let mina = world.member("mina");
    for (round, (writer, reader)) in [("gasan", "pangyo"), ("pangyo", "gasan")]
        .repeat(3)
        .into_iter()
        .enumerate()
    {
        mina.via(writer)
            .command(&format!("/til Quorum {round}"))
            .await;
        let found = reply(&mina.via(reader), "quorum").await;
        assert_contains!(found, format!("{} match", round + 1));
    }
}

#[tokio::test]
async fn texts_that_change_while_pods_index_them_end_with_their_last_words() {
    let world = World::new().await;
    let mina = world.member("mina");
    import(&world, &mina, (0..40).map(|n| format!("Note {n}"))).await;

    for round in 0..12 {
        let rewrite = async {
            tokio::time::sleep(std::time::Duration::from_millis(round * 3)).await;
            let body = format!("round{round}x");
            run_sql(&world, sql!("UPDATE notes SET body = $1", body)).await;
        };
        tokio::join!(reply(&mina, "note"), rewrite);
    }

    assert_eq!(total(&world, &mina, "round11x").await, 40);
    for pod in ["gasan", "pangyo"] {
        assert_contains!(reply(&mina.via(pod), "round11x").await, "40 matches");
    }
}

#[tokio::test]
async fn a_change_that_commits_after_a_later_one_is_not_missed() {
    let world = World::without_pods().await;
    // SQLite's writers take turns.
    if world.store.is_embedded() {
        return;
    }
    let mina = &world.member("mina");
    assert_eq!(indexed(&world).await, 0);
    let has_written = &Notify::new();
    let may_commit = &Notify::new();
    let slow = world.ctx.db.transaction("write slowly", |tx| async move {
        tx.run(insert_notes(mina, 1..=1, "tortoise")).await?;
        has_written.notify_one();
        may_commit.notified().await;
        Ok(())
    });
    let overtake = async {
        has_written.notified().await;
        run_sql(&world, insert_notes(mina, 2..=2, "hare")).await;
        assert_eq!(indexed(&world).await, 1);
        // The open transaction causes no rereading, which would write a new segment.
        let files = || BTreeSet::from_iter(files_under(&first_slot(&world)));
        let before = files();
        assert_eq!(titles(&world, mina, "tortoise").await, NOTHING);
        assert_eq!(files(), before);
        may_commit.notify_one();
    };
    let (committed, ()) = tokio::join!(slow, overtake);
    committed.unwrap();

    assert_eq!(titles(&world, mina, "tortoise").await, ["tortoise"]);
}

#[tokio::test]
async fn one_transaction_of_thousands_of_changes_is_followed_whole() {
    let world = World::without_pods().await;
    let mina = world.member("mina");
    assert_eq!(indexed(&world).await, 0);
    run_sql(&world, insert_notes(&mina, 1..=2048, "many")).await;
    assert_eq!(total(&world, &mina, "many").await, 2048);
    run_sql(&world, sql!("DELETE FROM notes WHERE id > 7")).await;
    assert_eq!(indexed(&world).await, 7);
}

#[tokio::test]
async fn a_missing_or_corrupt_index_is_rebuilt_and_is_its_owners_alone() {
    let mut world = World::without_pods().await;
    let mina = world.member("mina");
    import(&world, &mina, ["Sturdy"]).await;
    assert_eq!(indexed(&world).await, 1);
    let slot = first_slot(&world);
    assert_eq!(slot.metadata().unwrap().permissions().mode() & 0o077, 0);

    for extension in ["term", "idx", "json"] {
        let is_chosen = |file: &PathBuf| file.extension().is_some_and(|found| found == extension);
        let file = files_under(&slot).find(is_chosen).unwrap();
        let mut bytes = fs::read(&file).unwrap();
        bytes[0] ^= 0xff;
        fs::write(&file, bytes).unwrap();
        assert_eq!(titles(&world, &mina, "sturdy").await, ["Sturdy"]);
    }

    world.start_pods().await;
    assert_contains!(reply(&mina.via("gasan"), "sturdy").await, "1 match");
    assert_contains!(reply(&mina.via("pangyo"), "sturdy").await, "1 match");
    fs::rename(root(&world), world.folder.path().join("lost")).unwrap();
    mina.command("/til Sturdy too").await;
    // The second pod builds anew in the first one's slot, which that one must then leave alone.
    for pod in ["pangyo", "gasan", "pangyo"] {
        assert_contains!(reply(&mina.via(pod), "sturdy").await, "2 matches");
    }
}

#[tokio::test]
async fn an_index_that_is_behind_the_pruned_feed_is_rebuilt() {
    let world = World::without_pods().await;
    let mina = world.member("mina");
    assert_eq!(indexed(&world).await, 0);
    import(&world, &mina, ["Overlooked"]).await;

    world.jump(TimeDelta::days(8)).await;
    let pruned = world.ctx.db.execute("prune", feed::prune()).await;
    assert_eq!(pruned.unwrap(), 1);
    assert_eq!(titles(&world, &mina, "overlooked").await, ["Overlooked"]);
}

#[tokio::test]
async fn an_index_from_before_a_restore_is_rebuilt_with_or_without_recover() {
    let world = World::without_pods().await;
    let mina = world.member("mina");
    import(&world, &mina, ["Kept"]).await;
    import(&world, &mina, ["Lost"]).await;
    assert_eq!(indexed(&world).await, 2);

    // The database goes back to before the second note.
    let lost = sql!("SELECT id FROM notes WHERE title = 'Lost'");
    let lost = world.count(lost).await;
    run_sql(&world, sql!("DELETE FROM notes WHERE id = $1", lost)).await;
    run_sql(
        &world,
        sql!("DELETE FROM search_changes WHERE item = $1", lost),
    )
    .await;
    assert_eq!(indexed(&world).await, 1);

    // And to a state that the feed does not tell apart.
    let newest = world
        .count(sql!("SELECT max(stamp) FROM search_changes"))
        .await;
    run_sql(&world, sql!("UPDATE notes SET body = 'restored'")).await;
    run_sql(
        &world,
        sql!("DELETE FROM search_changes WHERE stamp > $1", newest),
    )
    .await;
    assert_eq!(titles(&world, &mina, "restored").await, NOTHING);
    world.cli(&["recover"]).await.ok();
    assert_eq!(titles(&world, &mina, "restored").await, ["Kept"]);
}

#[tokio::test]
async fn on_a_full_disk_search_says_that_it_is_behind_hides_what_is_gone_and_recovers() {
    let mut world = World::without_pods().await;
    let mina = world.member("mina");
    import(&world, &mina, ["Disk first", "Disk deleted"]).await;
    world.start_pod("gasan", &world.env("gasan")).await;
    assert_contains!(reply(&mina, "disk").await, "2 matches");

    let full = fill_disk(&first_slot(&world));
    run_sql(
        &world,
        sql!("DELETE FROM notes WHERE title = 'Disk deleted'"),
    )
    .await;
    mina.command("/til Disk later").await;
    let behind = reply(&mina, "disk").await;
    assert_contains!(behind, "catching up");
    assert_contains!(behind, "Disk first");
    assert_lacks!(behind, "Disk deleted");

    fs::remove_file(full).unwrap();
    assert_contains!(reply(&mina, "disk").await, "Disk later");
}

#[tokio::test]
async fn without_a_writable_folder_the_index_is_kept_in_memory() {
    let mut world = World::without_pods().await;
    let mina = world.member("mina");
    fs::write(root(&world), "a file, where a folder should be").unwrap();
    world.start_pods().await;

    mina.command("/til Homeless").await;
    assert_contains!(reply(&mina, "homeless").await, "1 match");
    assert_eq!(titles(&world, &mina, "homeless").await, ["Homeless"]);
}

#[tokio::test]
async fn a_pod_serves_while_it_builds_and_after_a_kill_goes_on_to_find_everything() {
    const NOTES: i64 = 40_000;
    let world = World::without_pods().await;
    let mina = world.member("mina");
    run_sql(&world, insert_notes(&mina, 1..=NOTES, "abundant")).await;
    let mut pod = world.spawn("gasan").await;
    let slot = first_slot(&world);
    let commit = || fs::read_to_string(slot.join("meta.json")).unwrap_or_default();
    eventually("the build has begun", async || {
        commit().contains("built_up_to").then_some(())
    })
    .await;

    // Holds the build where it is, however fast the machine.
    let full = fill_disk(&slot);
    assert_contains!(mina.command("/til Saved meanwhile").await.body, "Saved");
    assert_contains!(reply(&mina, "abundant").await, "still being built");
    let (_, metrics) = pod.ops("/metrics").await;
    let ready = metrics
        .lines()
        .find(|line| line.starts_with("tilbot_search_ready"));
    assert!(ready.unwrap().ends_with(" 0"));

    let held_at = commit();
    fs::remove_file(full).unwrap();
    eventually("the build goes on", async || {
        (commit() != held_at).then_some(())
    })
    .await;
    pod.kill().await;

    let _pod = world.spawn("gasan").await;
    let index = world.cli(&["index", "--json"]).await.json();
    assert_eq!(index["documents"], NOTES + 1);
    assert_contains!(reply(&mina, "meanwhile").await, "1 match");
}

#[tokio::test]
async fn a_command_reads_a_pods_index_and_builds_its_own_only_if_that_pod_is_stuck() {
    let world = World::without_pods().await;
    let mina = world.member("mina");
    let pod = world.spawn("gasan").await;
    let second_slot = root(&world).join("index-1");
    assert_contains!(reply(&mina, "beside").await, "Nothing matches");

    mina.command("/til Beside one").await;
    assert_eq!(total(&world, &mina, "beside").await, 1);
    assert!(!second_slot.exists());

    // A frozen process could keep SQLite's write lock.
    if !world.store.is_embedded() {
        pod.signal(Signal::SIGSTOP);
        import(&world, &mina, ["Beside two"]).await;
        assert_eq!(total(&world, &mina, "beside").await, 2);
        assert!(second_slot.exists());
    }
}

#[tokio::test]
async fn by_default_the_index_is_beside_an_sqlite_file_or_in_the_cache_folder() {
    let world = World::without_pods().await;
    let mut env = world.env("cli");
    env.remove("TILBOT_INDEX_DIR");
    run(world.folder.path(), &env, &["index"]).await.ok();

    let is_commit = |file: &PathBuf| file.ends_with("index-0/meta.json");
    let commit = files_under(world.folder.path()).find(is_commit).unwrap();
    let expected = match world.store.is_embedded() {
        true => "/tilbot-search/",
        false => "/tilbot/search-",
    };
    assert_contains!(commit.display().to_string(), expected);
}
