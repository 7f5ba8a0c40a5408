//! What people can type, and what comes back.

use super::{NOTHING, import, reply, titles};
use crate::{assert_contains, assert_lacks, support::*};

#[tokio::test]
async fn questions_inflections_synonyms_and_typos_find_their_note_first() {
    let world = World::without_pods().await;
    let mina = world.member("mina");
    let notes = [
        "# Undo a git commit\nUse `git reset --hard HEAD~1`, or revert it.",
        "# 트랜잭션 격리 수준\n네 가지가 있다.",
        "# Kubernetes probes\nReadiness keeps traffic away.",
        "# 배포 회고\n금요일에 배포했다.",
        "# Backoff\n실패하면 재시도를 한다.",
        "# Flaky test\nI fixed the race.",
        "# Lazy loading\nIt makes N+1 queries.",
        "# Fibonacci\nf(n) = f(n-1) + f(n-2)",
        "# Missing table\nERROR: relation \"users\" does not exist",
    ];
    import(&world, &mina, notes).await;
    import(&world, &mina, (0..10).map(|n| format!("서버 재시작 {n}"))).await;

    for (typed, title) in [
        ("how do I undo a git commit", "Undo a git commit"),
        ("커밋 되돌리는 법", "Undo a git commit"),
        ("트랜잭션 격리 수준이 뭐야", "트랜잭션 격리 수준"),
        ("격리수준", "트랜잭션 격리 수준"),
        ("쿠버네티스란", "Kubernetes probes"),
        ("k8s", "Kubernetes probes"),
        ("kuberentes", "Kubernetes probes"),
        ("쿠버네티즈", "Kubernetes probes"),
        ("배포한다", "배포 회고"),
        ("재시도", "Backoff"),
        ("fixing", "Flaky test"),
        ("N+1", "Lazy loading"),
        (
            "ERROR: relation \"orders\" does not exist at character 15",
            "Missing table",
        ),
    ] {
        let found = titles(&world, &mina, typed).await;
        assert_eq!(found.first().map(String::as_str), Some(title), "{typed}");
    }
    assert_eq!(titles(&world, &mina, "xqzvk wjplm").await, NOTHING);
}

#[tokio::test]
async fn operators_keep_a_phrase_a_tag_a_person_a_channel_and_days() {
    let world = World::new().await;
    let mina = world.member("mina");
    let joon = world.member("joon");
    let dev = world.channel("dev");
    import(&world, &mina, ["# Old\nA lock table #postgres"]).await;
    joon.open_home().await;
    joon.say(&dev, "New\nA table lock").await;

    for (typed, title) in [
        ("\"table lock\"", "New"),
        ("lock #postgres", "Old"),
        ("#postgres", "Old"),
        ("lock from:@Joon", "New"),
        ("lock from:me", "Old"),
        ("lock in:#dev", "New"),
        ("lock after:2026-01-01", "New"),
        ("lock before:2026-01-02", "Old"),
    ] {
        assert_eq!(titles(&world, &mina, typed).await, [title], "{typed}");
    }
    assert_eq!(titles(&world, &mina, "before:2026-01-01").await, NOTHING);
    let in_slack = reply(&mina, "lock from:@joon in:#dev").await;
    assert_contains!(in_slack, "1 match for “lock”");
}

#[tokio::test]
async fn a_reply_marks_partial_hits_says_what_it_corrected_and_turns_pages() {
    let world = World::new().await;
    let mina = world.member("mina");
    import(&world, &mina, (0..12).map(|n| format!("Common {n}"))).await;
    import(&world, &mina, ["Zeppelin hangar"]).await;

    assert_contains!(reply(&mina, "zeppelin mooring").await, "Partial match");
    assert_lacks!(reply(&mina, "zeppelin hangar").await, "Partial match");
    assert_contains!(reply(&mina, "zepeplin").await, "this is for “zeppelin”");

    mina.command("/til search common").await;
    let first = mina.sees_ephemeral("showing 1 to 10").await;
    assert_lacks!(first.text(), "Previous");
    mina.on(&first).click("Next").await;
    let second = mina.sees_ephemeral("showing 11 to 12").await.text();
    assert_contains!(second, "Common 0");
    assert_lacks!(second, "Next");
}

#[tokio::test]
async fn a_post_is_found_by_its_files_names_and_by_a_channel_that_it_mentions() {
    let world = World::new().await;
    let mina = world.member("mina");
    let joon = world.member("joon");
    let dev = world.channel("dev");
    let slides = Upload::new("flamegraph.svg", b"<svg/>".to_vec());
    joon.say(&dev, Draft::new("From today's talk").file(slides))
        .await;
    let mention = format!("# Where to ask\nIn [#{0}](slack:channel/{0}).", dev.id());
    import(&world, &mina, [mention]).await;

    assert_contains!(reply(&mina, "flamegraph").await, "From today's talk");
    assert_eq!(titles(&world, &mina, "dev").await, ["Where to ask"]);
    assert_lacks!(reply(&mina, "ask").await, dev.id().to_string());
}

#[tokio::test]
async fn an_opened_note_leads_to_at_most_three_related_ones() {
    let world = World::new().await;
    let mina = world.member("mina");
    let about_vacuum = |n| format!("# Vacuum {n}\nAutovacuum reclaims dead tuples.");
    import(&world, &mina, (0..5).map(about_vacuum)).await;
    import(&world, &mina, ["# Sourdough\nFeed the starter."]).await;
    mina.command("/til Vacuum today: autovacuum reclaims dead tuples")
        .await;

    mina.open_home().await;
    mina.on_home().click("Open").await;
    let opened = mina.sees_modal("Related notes").await.text();
    let (_, related) = opened.split_once("Related notes").unwrap();
    assert_eq!(related.matches("Vacuum").count(), 3);
    assert_lacks!(related, "Sourdough");
    mina.on_modal().click("Vacuum 4").await;
    mina.sees_modal("Autovacuum reclaims").await;
}

#[tokio::test]
async fn an_admins_terms_apply_at_once_on_every_pod_and_a_bad_line_changes_nothing() {
    let world = World::new().await;
    let mina = world.member("mina");
    let admin = world.admin("ada");
    import(&world, &mina, ["Moneta is down"]).await;
    assert_contains!(reply(&mina.via("pangyo"), "정산").await, "Nothing matches");

    admin.open_home().await;
    admin.on_home().click("Admin").await;
    admin.sees_home("Search terms").await;
    admin.on_home().click("Search terms").await;
    admin.sees_home("Edit terms").await;
    admin.on_home().click("Edit terms").await;
    admin.fill("Groups of terms", "Moneta, 정산").await;
    admin.submit().await;
    for pod in ["gasan", "pangyo"] {
        assert_contains!(reply(&mina.via(pod), "정산").await, "Moneta is down");
    }

    let file = world.folder.path().join("terms.txt");
    std::fs::write(&file, "Moneta, ledger\nalone\n").unwrap();
    let set = ["terms", "set", "terms.txt"];
    assert_contains!(world.cli(&set).await.error(), "Line 2");
    assert_eq!(world.cli(&["terms", "show"]).await.ok(), "Moneta, 정산\n");
    std::fs::write(&file, "Moneta, abacus\n").unwrap();
    world.cli(&set).await.ok();
    assert_contains!(reply(&mina, "abacus").await, "Moneta is down");
    assert_contains!(reply(&mina, "정산").await, "Nothing matches");
    assert_contains!(world.cli(&["audit"]).await.ok(), "terms set");
}

#[tokio::test]
async fn the_command_line_gives_ids_and_kinds_of_match_and_takes_dashes() {
    let world = World::without_pods().await;
    let mina = world.member("mina");
    import(
        &world,
        &mina,
        ["# Undo\ngit reset --hard", "# Soft\ngit reset"],
    )
    .await;
    let user = mina.id().to_string();
    let search = async |words: &[&str]| {
        let start = ["search", "--json", "--user", &user];
        world.cli(&[&start[..], words].concat()).await
    };

    let hits = search(&["--", "git", "reset", "--hard"]).await.json();
    let id = sql!("SELECT id FROM notes WHERE title = 'Undo'");
    assert_eq!(hits[0]["id"], world.count(id).await.to_string());
    assert_eq!(hits[0]["match"], "all");
    let advice = search(&["git", "reset", "--hard"]).await.error();
    assert_contains!(advice, "-- --hard");

    assert_eq!(search(&["undo", "soft"]).await.json()[0]["match"], "some");
    let strict = search(&["undo", "soft", "--all-words"]).await.json();
    assert_eq!(strict, json!([]));
}
