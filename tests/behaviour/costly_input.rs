//! Legal notes that are costly to read: each is imported, indexed, opened and shared by a pod that
//! stays small.

use std::io::{Cursor, Write};

use crate::support::*;

/// Half the memory limit of the manifests.
const MEMORY_CAP_KILOBYTES: u64 = 256 * 1024;
const MAX_MESSAGES: usize = 40;

fn zipped(note: &str) -> Upload {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    zip.start_file("costly.md", zip::write::SimpleFileOptions::default())
        .unwrap();
    zip.write_all(note.as_bytes()).unwrap();
    Upload::new("notes.zip", zip.finish().unwrap().into_inner())
}

/// Returns the messages that sharing it posted. The local Slack fails the test if a view or message
/// is too large.
async fn live_with(body: String) -> Vec<Message> {
    let world = World::without_pods().await;
    let pod = world.spawn("gasan").await;
    let mina = world.member("mina");

    let note = format!("---\ndate: 2027-01-06\n---\nCostly\n\n{body}");
    mina.dm(Draft::new("").file(zipped(&note))).await;
    mina.sees_dm("1 added").await;
    eventually("the note is indexed", async || {
        let answer = mina.command("/til search Costly").await;
        answer.body.contains("search:open").then_some(())
    })
    .await;
    mina.open_home().await;
    mina.sees_home("Costly").await;
    mina.on_home().click("Open").await;
    mina.sees_modal("Page 1").await;
    mina.click("Next").await;
    mina.sees_modal("Page 2").await;
    mina.close_modal().await;
    mina.on_home().click("Share").await;
    world.channel("dev").shows("Costly").await;
    world.settle().await;

    if let Ok(status) = std::fs::read_to_string(format!("/proc/{}/status", pod.pid())) {
        let peak: u64 = status
            .split("VmHWM:")
            .nth(1)
            .unwrap()
            .split_whitespace()
            .next()
            .unwrap()
            .parse()
            .unwrap();
        assert!(peak < MEMORY_CAP_KILOBYTES, "{peak} kB");
    }
    let posted = world.channel("dev").bot_messages();
    assert!(posted.len() <= MAX_MESSAGES, "{} messages", posted.len());
    posted
}

#[tokio::test]
async fn tables_of_missing_cells_are_shown_as_typed() {
    let table = format!(
        "{}|\n{}|\n{}\n",
        "|a".repeat(300),
        "|-".repeat(300),
        "|b\n".repeat(600)
    );
    let posted = live_with(table.repeat(250_000 / table.len())).await;
    assert!(
        posted
            .iter()
            .any(|message| message.text().contains("|b\n|b"))
    );
}

#[tokio::test]
async fn a_link_with_thousands_of_styles_spells_its_address_once() {
    let posted = live_with(format!(
        "[{}](https://a.io/{})",
        "*a* ".repeat(3000),
        "x".repeat(2900)
    ))
    .await;
    let shown: String = posted.iter().map(Message::text).collect();
    assert_eq!(shown.matches("https://a.io/").count(), 1);
}

#[tokio::test]
async fn quotes_nested_without_end_are_shown_as_typed() {
    let posted = live_with(">".repeat(130_000) + &"a\n".repeat(65_000)).await;
    assert!(posted.iter().any(|message| message.text().contains(">>>>")));
}

#[tokio::test]
async fn lists_of_tiny_items_are_paged_by_their_bytes_and_shared_up_to_the_cap() {
    assert_eq!(
        live_with("- a\n  1. b\n".repeat(6000)).await.len(),
        MAX_MESSAGES
    );
}
