//! `tilbot demo` in real Chromium.

mod driver;

use std::process::Stdio;

use driver::{Browser, ENTER};
use tokio::io::{AsyncBufReadExt, BufReader};

use crate::{assert_contains, assert_lacks, support::*};

#[tokio::test]
async fn a_newcomer_lives_through_a_week_in_the_demo_and_nothing_real_is_touched() {
    let real = World::untouched().await;
    let folder = tempfile::tempdir().unwrap();
    let env_file: String = real
        .env("real")
        .iter()
        .map(|(name, value)| format!("{name}={value}\n"))
        .collect();
    std::fs::write(folder.path().join(".env"), env_file).unwrap();
    let mut demo = tokio::process::Command::new(binary());
    demo.arg("demo")
        .current_dir(&folder)
        .envs(real.env("real"))
        .env("TMPDIR", folder.path());
    let mut demo = demo
        .stdout(Stdio::piped())
        .kill_on_drop(true)
        .spawn()
        .unwrap();
    let line = BufReader::new(demo.stdout.as_mut().unwrap())
        .lines()
        .next_line()
        .await
        .unwrap()
        .unwrap();
    let url = line.rsplit(' ').next().unwrap();
    assert!(url.starts_with("http://127.0.0.1:"), "{line}");
    let page = Browser::open(url).await;

    page.sees("#home", "Why our retries piled up").await;
    page.click("[data-channel=backend]", "").await;
    page.type_into(
        "#composer textarea",
        &format!("/til Markup such as <img src=x> stays text in a note{ENTER}"),
    )
    .await;
    page.click(".ephemeral button", "Share").await;
    page.sees("#modal", "Channel").await;
    page.click("#modal-submit", "").await;
    assert_contains!(
        page.sees("#messages", "TIL from @Mina").await,
        "<img src=x>"
    );
    assert_eq!(page.count("img[src=x]").await, 0);

    page.click("[data-channel=tilbot]", "").await;
    page.click("[data-tab=home]", "").await;
    page.click("#home button", "My archive").await;
    page.sees("#home", "git worktree for quick reviews").await;
    page.click("#home button", "Today I learned").await;

    page.click("[data-clock]:enabled", "Friday 19:00").await;
    page.click("[data-tab=messages]", "").await;
    page.sees("#messages", "will be deleted at midnight").await;
    page.click("[data-clock]:enabled", "Midnight").await;
    page.click("[data-tab=home]", "").await;
    page.sees("#home", "Recently deleted drafts").await;
    page.click("[data-clock]:enabled", "Monday 09:00").await;
    page.click("[data-channel=digest]", "").await;
    assert_lacks!(page.sees("#messages", "SKIP LOCKED").await, "thanks!");

    page.click("#member option[value=sora]", "").await;
    page.sees("body[data-member=sora]", "").await;
    page.click("[data-channel=tilbot]", "").await;
    page.click("[data-tab=home]", "").await;
    assert_lacks!(page.sees("#home", "내 보관함").await, "관리");
    page.sees("#clock-buttons", "자정").await;

    assert!(real.slack.calls().is_empty());
    assert_eq!(real.count(sql!("SELECT count(*) FROM people")).await, 0);
}
