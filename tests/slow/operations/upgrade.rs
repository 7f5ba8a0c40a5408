//! A rolling upgrade from a released build, which `TEST_RELEASED_BIN` names.

use std::{
    path::PathBuf,
    sync::atomic::{AtomicBool, Ordering},
    time::Duration,
};

use nix::sys::signal::Signal;
use tilbot::sim::SIGNING_SECRET;

use super::rollout::{REGIONS, write_until};
use crate::{assert_contains, networks::until_readiness, support::*};

#[tokio::test]
#[ignore = "needs a released build; scripts/check-upgrade runs it"]
async fn released_pods_keep_serving_and_what_they_write_meanwhile_is_found_afterwards() {
    let released = PathBuf::from(std::env::var_os("TEST_RELEASED_BIN").unwrap());
    // No `World`, whose own connection would migrate the database before the old pods start.
    let slack = LocalSlack::start().await;
    let store = Store::postgres().await;
    let folder = tempfile::tempdir().unwrap();
    let env = |region: &str| {
        let variables = [
            ("SLACK_API_URL", slack.api_url()),
            ("SLACK_BOT_TOKEN", slack.bot_token()),
            ("SLACK_SIGNING_SECRET", SIGNING_SECRET.into()),
            ("DATABASE_URL", store.database_url.clone()),
            ("REDIS_URL", store.redis_url.clone().unwrap()),
            ("TILBOT_LISTEN", "127.0.0.1:0".into()),
            ("TILBOT_OPS_LISTEN", "127.0.0.1:0".into()),
            ("TILBOT_DRAIN_SECONDS", "2".into()),
            ("TILBOT_REGION", region.into()),
        ];
        Env::from(variables.map(|(name, value)| (name.to_owned(), value)))
    };
    let dev = slack.channel("dev").invite_bot();
    for (key, value) in [
        ("locale", "en"),
        ("pace", "100000"),
        ("tech-channels", &dev.id().to_string()),
    ] {
        run_binary(
            &released,
            folder.path(),
            &env("cli"),
            &["settings", "set", key, value],
        )
        .await
        .ok();
    }
    let mut pods = Vec::new();
    for region in REGIONS {
        let pod = Process::serve_binary(&released, folder.path(), &env(region)).await;
        slack.add_pod(region, &pod.url);
        pods.push(pod);
    }
    let members = ["mina", "joon", "sora"].map(|name| slack.add_member(Person::new(name)));
    let hana = slack.add_member(Person::new("hana"));
    hana.command("/til Zeppelins predate the upgrade").await;

    let done = AtomicBool::new(false);
    let load = futures::future::join_all(members.clone().map(|member| write_until(&done, member)));
    let rollout = async {
        for (region, pod) in REGIONS.into_iter().zip(&mut pods) {
            tokio::time::sleep(Duration::from_secs(1)).await;
            let new = Process::serve(folder.path(), &env(&format!("{region}-new"))).await;
            // The old pod now runs on the new schema.
            let old = hana.via(region);
            assert_contains!(
                old.command(&format!("/til Quokkas of {region}")).await.body,
                "Saved"
            );
            assert!(old.command("/til search zeppelins").await.is_ok());
            old.say(&dev, format!("Axolotls of {region} regrow their limbs"))
                .await;
            tokio::time::sleep(Duration::from_secs(2)).await;
            pod.signal(Signal::SIGTERM);
            until_readiness(pod, 503).await;
            slack.add_pod(region, &new.url);
            pod.terminate().await;
            assert!(
                pod.log_lines().iter().all(|line| line["level"] != "ERROR"),
                "{}",
                pod.log()
            );
            *pod = new;
        }
        done.store(true, Ordering::Relaxed);
    };
    let (writers, ()) = tokio::join!(load, rollout);

    let found = async |member: &Member, words: &str| {
        let user = member.id().to_string();
        let search = [
            "search",
            words,
            "--user",
            &user,
            "--all-words",
            "--limit",
            "1000",
            "--json",
        ];
        let hits = run(folder.path(), &env("cli"), &search).await.json();
        let titles = hits
            .as_array()
            .unwrap()
            .iter()
            .map(|hit| hit["title"].as_str().unwrap().to_owned());
        let mut titles: Vec<String> = titles.collect();
        titles.sort();
        titles
    };
    for (member, mut written) in members.iter().zip(writers) {
        assert_eq!(written.unacknowledged, 0);
        written.acknowledged.sort();
        assert_eq!(found(member, "note").await, written.acknowledged);
        for draft in &written.drafts {
            eventually("a draft's card", async || draft.replies().pop()).await;
            assert_eq!(draft.replies().len(), 1);
        }
    }
    for region in REGIONS {
        for words in [
            "zeppelins",
            "quokkas of gasan",
            "quokkas of pangyo",
            "axolotls of gasan",
            "axolotls of pangyo",
        ] {
            let answer = hana
                .via(region)
                .command(&format!("/til search \"{words}\""))
                .await
                .body;
            assert_contains!(answer, "1 match");
        }
    }
}
