//! Deleted and erased texts leave the index's files.

use std::{fs, path::PathBuf};

use super::{
    import,
    index::{files_under, fill_disk, first_slot, root, run_sql},
    indexed, reply,
};
use crate::{assert_contains, support::*};

/// It shares no start with another word, so the index's dictionary holds it in one piece.
const RARE_WORD: &str = "ψξωφζχθλ";

/// How many indexes on this machine have the rare word in a file.
fn indexes_with_rare_word(world: &World) -> usize {
    // The dictionary writes a word backwards, with a marker after each byte that is not ASCII. The
    // first and last letters are stored otherwise.
    let middle = &RARE_WORD.as_bytes()[2..RARE_WORD.len() - 2];
    let stored: Vec<u8> = middle.iter().rev().flat_map(|byte| [*byte, 0xc0]).collect();
    let has_word = |file: PathBuf| {
        let bytes = fs::read(file).unwrap_or_default();
        bytes.windows(stored.len()).any(|window| window == stored)
    };
    let slots = fs::read_dir(root(world)).unwrap().flatten();
    slots
        .filter(|slot| files_under(&slot.path()).any(has_word))
        .count()
}

async fn erase(world: &World, person: &Member) {
    let id = person.id().to_string();
    world.cli(&["erase", "--user", &id, "--yes"]).await.ok();
}

async fn rare_word_leaves_the_disk(world: &World) {
    eventually("the word is in no file", async || {
        (indexes_with_rare_word(world) == 0).then_some(())
    })
    .await;
}

/// Two people's notes, which every index has in one segment.
async fn with_rare_word() -> (World, Member) {
    let world = World::without_pods().await;
    let mina = world.member("mina");
    import(&world, &mina, [RARE_WORD]).await;
    import(&world, &world.member("joon"), ["Innocent"]).await;
    (world, mina)
}

#[tokio::test]
async fn an_erased_persons_terms_leave_every_pods_disk() {
    let (mut world, mina) = with_rare_word().await;
    world.start_pods().await;
    eventually("every pod has indexed it", async || {
        (indexes_with_rare_word(&world) == world.pods.len()).then_some(())
    })
    .await;

    erase(&world, &mina).await;
    rare_word_leaves_the_disk(&world).await;
    assert_eq!(indexed(&world).await, 1);
}

#[tokio::test]
async fn an_erased_persons_terms_leave_an_index_that_nobody_keeps_and_a_full_disk() {
    let (world, mina) = with_rare_word().await;
    indexed(&world).await;
    assert_eq!(indexes_with_rare_word(&world), 1);
    erase(&world, &mina).await;
    assert_eq!(indexes_with_rare_word(&world), 0);

    let (mut world, mina) = with_rare_word().await;
    world.start_pod("gasan", &world.env("gasan")).await;
    assert_contains!(reply(&mina, RARE_WORD).await, "1 match");
    fill_disk(&first_slot(&world));
    erase(&world, &mina).await;
    rare_word_leaves_the_disk(&world).await;
}

#[tokio::test]
async fn a_deleted_notes_terms_leave_the_disk_within_an_hour() {
    let (mut world, mina) = with_rare_word().await;
    world.start_pod("gasan", &world.env("gasan")).await;
    assert_contains!(reply(&mina, RARE_WORD).await, "1 match");
    run_sql(
        &world,
        sql!("DELETE FROM notes WHERE title = $1", RARE_WORD),
    )
    .await;
    assert_contains!(reply(&mina, RARE_WORD).await, "Nothing matches");
    assert_eq!(indexes_with_rare_word(&world), 1);

    world.jump(TimeDelta::hours(1)).await;
    rare_word_leaves_the_disk(&world).await;
}
