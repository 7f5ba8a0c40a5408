//! The usual design, before the same crowd and the same checker.

use std::{net::TcpListener, path::Path};

use tilbot::db::Db;
use tokio::process::Command;

use super::{
    checker::{Violation, check, told_won},
    crowd::Crowd,
    rush::{CLAIMANTS, COUPONS, WAVE, WAVE_LASTS},
};
use crate::support::*;

#[tokio::test(flavor = "multi_thread")]
async fn two_flushes_make_the_baseline_tell_people_of_coupons_that_they_do_not_have() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("benches/baseline");
    if !folder.join("node_modules").exists() {
        let install = Command::new("npm")
            .args(["ci", "--prefer-offline", "--no-audit"])
            .current_dir(&folder)
            .output()
            .await
            .unwrap();
        assert!(
            install.status.success(),
            "{}",
            String::from_utf8_lossy(&install.stderr)
        );
    }
    let (store, redis, slack) =
        tokio::join!(Store::postgres(), Redis::start(), LocalSlack::start());
    let port = TcpListener::bind("127.0.0.1:0")
        .unwrap()
        .local_addr()
        .unwrap()
        .port();
    let mut node = Command::new("node");
    node.arg("drops.js").current_dir(&folder).kill_on_drop(true);
    node.env("DATABASE_URL", &store.database_url)
        .env("REDIS_URL", redis.url())
        .env("PORT", port.to_string());
    let _running = node
        .env("TILBOT_API_TOKEN", API_TOKEN)
        .env("SLACK_API_URL", slack.api_url())
        .spawn()
        .unwrap();
    eventually("the baseline listens", async || {
        tokio::net::TcpStream::connect(("127.0.0.1", port))
            .await
            .ok()
    })
    .await;
    let api = Api::at(&format!("http://127.0.0.1:{port}"));
    let mut crowd = Crowd::new(
        &api.create(json!({ "title": "Coffee", "quantity": COUPONS }))
            .await,
        vec![api],
    );

    for _ in 0..2 {
        crowd.arrive(WAVE * 8, WAVE_LASTS);
        crowd.is_answered().await;
        redis.flush().await;
    }
    crowd.arrive(CLAIMANTS - crowd.people, WAVE_LASTS);
    let heard = crowd.finish().await;
    eventually("its queue is empty", async || {
        (redis.command(&["LLEN", "claims"]).await == "0").then_some(())
    })
    .await;

    let db = Db::connect(&store.database_url.into()).await.unwrap();
    let rows = db
        .all(sql!("SELECT user_id, CAST(NULL AS TEXT) FROM claims"))
        .await
        .unwrap();
    let violations = check(&heard, &rows, COUPONS);
    let misled = violations
        .iter()
        .filter(|found| matches!(found, Violation::ToldWonButNotInSql(_)))
        .count();
    println!(
        "baseline: {} told won, {} rows, {misled} told won without a row",
        told_won(&heard).len(),
        rows.len()
    );
    assert!(misled > 0);
}
