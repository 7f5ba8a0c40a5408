use std::{
    collections::BTreeMap,
    io::{Cursor, Write},
    path::{Path, PathBuf},
};

use crate::{assert_contains, assert_lacks, support::*};

const FILES: [(&str, &[u8]); 5] = [
    (
        "git/worktree.md",
        b"\xef\xbb\xbf# Use a worktree\r\n\r\nOne repository, two checkouts. #cli\r\n",
    ),
    (
        "db/2026-12-30-vacuum.md",
        b"---\ntitle: \"../../escape\"\ndate: 2026-12-30\ntags: [Postgres]\n---\nVacuum often.\n",
    ),
    (
        "db/\u{1112}\u{1161}\u{11ab}.md",
        "- \u{1107}\u{1165}\u{11ab}\u{110b}\u{1167}\u{11a8}을 미룬다\n".as_bytes(),
    ),
    ("broken.md", b"\xb9\xf8\xbf\xaa"),
    ("picture.png", b"not a note"),
];

fn folder_of_notes(world: &World) -> PathBuf {
    let root = world.folder.path().join("notes");
    for (path, bytes) in FILES {
        std::fs::create_dir_all(root.join(path).parent().unwrap()).unwrap();
        std::fs::write(root.join(path), bytes).unwrap();
    }
    root
}

fn zip_of_notes() -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (path, bytes) in FILES {
        zip.start_file(path, zip::write::SimpleFileOptions::default())
            .unwrap();
        zip.write_all(bytes).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

/// By file name, without the line that names the note's id.
fn exported(folder: &Path) -> BTreeMap<String, String> {
    let read = |entry: std::fs::DirEntry| {
        let text = std::fs::read_to_string(entry.path()).unwrap();
        (
            entry.file_name().into_string().unwrap(),
            text.split_inclusive('\n')
                .filter(|line| !line.starts_with("tilbot_id"))
                .collect(),
        )
    };
    folder
        .read_dir()
        .unwrap()
        .map(Result::unwrap)
        .map(read)
        .collect()
}

#[tokio::test]
async fn a_folder_goes_in_once_and_an_unreadable_file_is_named() {
    let world = World::new().await;
    let mina = world.member("mina");
    let folder = folder_of_notes(&world);
    let id = mina.id().to_string();
    let folder = folder.to_str().unwrap();

    let first = world
        .cli(&["import", folder, "--user", &id, "--json"])
        .await
        .json();
    let second = world.cli(&["import", folder, "--user", &id]).await;

    assert_eq!(
        (&first["added"], &first["unreadable"][0]["path"]),
        (&json!(3), &json!("broken.md"))
    );
    let part = world
        .cli(&["import", &format!("{folder}/git"), "--user", &id])
        .await;
    assert_contains!(part.ok(), "0 added, 1 already there");
    assert_contains!(second.stderr, "broken.md: ");
    assert_contains!(second.ok(), "0 added, 3 already there");
    mina.open_home().await;
    mina.click("My archive").await;
    let archive = mina.sees_home("Use a worktree").await.text();
    assert_contains!(archive, "#git #cli");
    assert_contains!(archive, "Dec 30, 2026");
    assert_contains!(archive, "번역을 미룬다");
    assert_contains!(
        world.cli(&["search", "번역", "--user", &id]).await.ok(),
        "한"
    );
}

#[tokio::test]
async fn export_then_import_gives_the_same_notes_and_stays_inside_its_folder() {
    let world = World::new().await;
    let mina = world.member("mina");
    let jun = world.member("jun");
    let hers = mina.id().to_string();
    let his = jun.id().to_string();
    world
        .cli(&[
            "import",
            folder_of_notes(&world).to_str().unwrap(),
            "--user",
            &hers,
        ])
        .await
        .ok();
    mina.command("/til ask @jun about `a < b` and *bold*ness #tag")
        .await;

    world
        .cli(&["export", "out/hers", "--user", &hers])
        .await
        .ok();
    assert_contains!(
        world
            .cli(&["import", "out/hers", "--user", &hers])
            .await
            .ok(),
        "0 added, 4 already there"
    );
    assert_contains!(
        world
            .cli(&["import", "out/hers", "--user", &his])
            .await
            .ok(),
        "4 added"
    );
    world.cli(&["export", "out/all"]).await.ok();

    let out = world.folder.path().join("out");
    assert_eq!(exported(&out.join("hers")).len(), 4);
    assert_eq!(
        exported(&out.join("hers")),
        exported(&out.join("all").join(&his))
    );
    assert_eq!(out.read_dir().unwrap().count(), 2);
    assert_contains!(
        world.cli(&["export", "out/hers"]).await.error(),
        "is not empty"
    );
}

#[tokio::test]
async fn an_exported_file_that_was_edited_is_added_beside_its_note() {
    let world = World::new().await;
    let mina = world.member("mina");
    let id = mina.id().to_string();
    mina.command("/til first thoughts").await;
    world.cli(&["export", "out", "--user", &id]).await.ok();
    let file = world
        .folder
        .path()
        .join("out")
        .read_dir()
        .unwrap()
        .next()
        .unwrap()
        .unwrap()
        .path();
    std::fs::OpenOptions::new()
        .append(true)
        .open(file)
        .unwrap()
        .write_all(b"second thoughts\n")
        .unwrap();

    assert_contains!(
        world.cli(&["import", "out", "--user", &id]).await.ok(),
        "1 added"
    );
    assert_contains!(
        world.cli(&["import", "out", "--user", &id]).await.ok(),
        "0 added"
    );
}

#[tokio::test]
async fn a_zip_sent_to_the_bot_is_imported_and_home_sends_the_notes_back() {
    let world = World::new().await;
    let mina = world.member("mina");
    let jun = world.member("jun");
    world.slack.set_events(Events::Duplicate);

    let sent = mina
        .dm(Draft::new("").file(Upload::new("My Notes.ZIP", zip_of_notes())))
        .await;
    let summary = mina
        .sees_dm("3 added, 0 already here, 1 could not be read")
        .await;
    world.settle().await;
    assert_contains!(summary.text(), "broken.md");
    assert_eq!(sent.replies().len(), 1);
    assert_lacks!(mina.open_home().await.text(), "Drafts");

    mina.click("Export my notes").await;
    let export = mina.sees_dm("Your 3 notes").await.files().remove(0);
    jun.dm(Draft::new("").file(export)).await;
    jun.sees_dm("3 added").await;
}

#[tokio::test]
async fn a_zip_that_cannot_be_used_is_refused_with_the_reason() {
    let world = World::new().await;
    let mina = world.member("mina");

    mina.dm(Draft::new("").file(Upload::new("cut.zip", zip_of_notes()[..100].to_vec())))
        .await;
    mina.dm(Draft::new("").file(Upload::new("huge.zip", vec![0; 21 << 20])))
        .await;

    mina.sees_dm("cut.zip is not a whole zip file").await;
    mina.sees_dm("at most 20 MB").await;
}

#[tokio::test]
async fn a_note_written_around_an_imported_zip_does_not_share_it() {
    let world = World::new().await;
    let mina = world.member("mina");
    mina.dm(Draft::new("I moved my notes in").file(Upload::new("private.zip", zip_of_notes())))
        .await;
    world.settle().await;

    mina.on_home().click("Done").await;
    mina.on_home().click("Share").await;
    world.settle().await;

    let [shared] = world.channel("dev").bot_messages().try_into().unwrap();
    assert!(shared.text().contains("I moved my notes in") && shared.files().is_empty());
}

#[tokio::test]
async fn a_zip_that_slack_no_longer_has_is_refused_rather_than_retried() {
    let world = World::new().await;
    // A redirect leads to Slack's sign-in page.
    for status in [404, 302] {
        let member = world.member(&format!("member{status}"));
        world.slack.heal();
        world
            .slack
            .on("download")
            .always()
            .inject(Fault::Fail(Failure::Status(status)));

        member
            .dm(Draft::new("").file(Upload::new("gone.zip", zip_of_notes())))
            .await;

        member.sees_dm("I cannot fetch gone.zip").await;
    }
}
