use crate::{assert_contains, assert_lacks, health_stores::Tenant, support::*};

struct Examination {
    passed: bool,
    findings: Vec<Value>,
}

impl Examination {
    async fn with(world: &World, changes: &[(&str, &str)]) -> Self {
        let mut env = world.env("cli");
        env.extend(
            changes
                .iter()
                .map(|(name, value)| (name.to_string(), value.to_string())),
        );
        let output = run(world.folder.path(), &env, &["doctor", "--json"]).await;
        let findings: Vec<Value> = serde_json::from_str(&output.stdout).unwrap();
        assert!(
            findings
                .iter()
                .all(|finding| (finding["status"] == "ok") == finding["fix"].is_null())
        );
        Self {
            passed: output.succeeded,
            findings,
        }
    }

    /// The findings and fixes of one check that have this status.
    fn said(&self, status: &str, check: &str) -> String {
        let chosen = self
            .findings
            .iter()
            .filter(|finding| finding["status"] == status && finding["check"] == check);
        chosen
            .map(|finding| format!("{} {}\n", finding["finding"], finding["fix"]))
            .collect()
    }
}

#[tokio::test]
async fn a_healthy_installation_passes_every_check() {
    let mut world = World::without_pods().await;
    world.jump(-world.slack.offset()).await;
    world.start_pods().await;

    let report = Examination::with(
        &world,
        &[("SLACK_APP_TOKEN", &world.slack.app_token("cli"))],
    )
    .await;

    assert!(
        report.passed
            && report
                .findings
                .iter()
                .all(|finding| finding["status"] == "ok"),
        "{:#?}",
        report.findings
    );
    let checks = "environment,database,migrations,pods,settings,schedules,outbox,redis,app token,token,scopes,clock,search index";
    checks
        .split(',')
        .for_each(|check| assert!(!report.said("ok", check).is_empty(), "{check}"));
    assert_contains!(
        world.cli(&["doctor"]).await.ok(),
        "ok       channels     The bot is in #dev"
    );
}

#[tokio::test]
async fn many_faults_are_each_named_with_their_fix_in_one_run() {
    let world = World::new().await;
    let mina = world.member("mina");
    world
        .slack
        .on("chat.postMessage")
        .inject(Fault::Fail(Failure::Error("restricted_action")));
    mina.dm("A draft whose reply is refused").await;
    world.settle().await;
    world
        .slack
        .configure(|slack| slack.scopes.retain(|scope| scope != "files:write"));
    world.slack.set_events(Events::Drop);
    world.channel("dev").remove_bot();
    world.channel("digest").archive();
    world
        .ctx
        .db
        .run(sql!(
            "UPDATE schedules SET cron = 'often' WHERE name = 'til-reminder'"
        ))
        .await
        .unwrap();
    world
        .ctx
        .db
        .run(sql!(
            "UPDATE settings SET value = 'tlh' WHERE key = 'locale'"
        ))
        .await
        .unwrap();
    world.slack.advance(TimeDelta::minutes(3));

    let report = Examination::with(
        &world,
        &[("SLACK_APP_TOKEN", "xapp-wrong"), ("TILBOT_ADMINS", "mina")],
    )
    .await;

    assert!(!report.passed);
    for (check, words) in [
        ("environment", "TILBOT_ADMINS must list member ids"),
        ("scopes", "Missing: files:write."),
        ("app token", "connections:write"),
        ("channels", "does not have the bot in it"),
        ("channels", "is archived"),
        ("schedules", "til-reminder cannot fire"),
        ("settings", "tilbot settings set locale"),
        ("outbox", "tilbot outbox retry"),
        ("clock", "s behind Slack's"),
    ] {
        assert_contains!(report.said("failed", check), words);
    }
    assert_contains!(report.said("warning", "clock"), "this machine's");
}

#[tokio::test]
async fn a_refused_token_is_told_from_slack_being_away() {
    let world = World::new().await;

    world.slack.go_down();
    assert_contains!(
        Examination::with(&world, &[]).await.said("failed", "token"),
        "HTTPS_PROXY"
    );
    world.slack.heal();
    world.slack.revoke_token();
    let report = Examination::with(&world, &[]).await;

    assert_contains!(report.said("failed", "token"), "Reinstall the app");
    assert_contains!(report.said("ok", "migrations"), "All are applied");
}

#[tokio::test]
async fn without_its_database_and_redis_it_still_checks_slack_and_prints_no_password() {
    let world = World::without_pods().await;
    let closed = Proxy::before(&world.slack.url()).await;
    closed.go_down();
    let through = |scheme| {
        closed
            .url
            .replace("http://", &format!("{scheme}://tilbot:hunter2@"))
    };

    let report = Examination::with(
        &world,
        &[
            ("DATABASE_URL", &through("postgres")),
            ("REDIS_URL", &through("redis")),
        ],
    )
    .await;

    assert_contains!(report.said("failed", "database"), "Check DATABASE_URL");
    assert_contains!(report.said("failed", "redis"), "Check REDIS_URL");
    assert_contains!(report.said("ok", "scopes"), "granted");
    assert_lacks!(json!(report.findings).to_string(), "hunter2");
}

#[tokio::test]
async fn it_creates_no_database_applies_no_migration_and_joins_no_channel() {
    let world = World::without_pods().await;
    let file = world.folder.path().join("other.db");
    let report = Examination::with(
        &world,
        &[("DATABASE_URL", &format!("sqlite://{}", file.display()))],
    )
    .await;
    assert_contains!(report.said("warning", "database"), "tilbot migrate");
    assert!(!file.exists());

    let unapplied = || sql!("SELECT count(*) FROM seaql_migrations WHERE version = '0004_notes'");
    world
        .ctx
        .db
        .run(sql!(
            "DELETE FROM seaql_migrations WHERE version = '0004_notes'"
        ))
        .await
        .unwrap();
    world.channel("dev").remove_bot();
    let report = Examination::with(&world, &[]).await;

    assert_contains!(
        report.said("warning", "migrations"),
        "Not yet applied: 0004_notes."
    );
    assert_eq!(world.count(unapplied()).await, 0);
    assert!(!world.channel("dev").has_bot());
}

#[tokio::test]
async fn a_pod_that_lacks_the_shared_redis_is_named() {
    let mut world = World::without_pods().await;
    let mut stray = world.env("laptop");
    stray.remove("REDIS_URL");
    world.start_pod("laptop", &stray).await;
    world.start_pod("gasan", &world.env("gasan")).await;

    let report = Examination::with(&world, &[]).await;

    match world.store.redis_url {
        Some(_) => assert_contains!(
            report.said("failed", "redis"),
            "do not use this Redis: laptop."
        ),
        None => assert_contains!(report.said("warning", "redis"), "not all have Redis"),
    }
}

#[tokio::test]
async fn a_database_that_cannot_hold_every_text_or_takes_no_writes_fails() {
    let world = World::embedded().await;
    let said_of = async |url: &str| {
        Examination::with(&world, &[("DATABASE_URL", url)])
            .await
            .said("failed", "database")
    };

    assert_contains!(
        said_of(&format!("{}?mode=ro", world.store.database_url)).await,
        "takes no writes"
    );
    for encoding in ["EUC_KR", "LATIN1"] {
        let options =
            format!("TEMPLATE template0 ENCODING '{encoding}' LC_COLLATE 'C' LC_CTYPE 'C'");
        let Some(tenant) = Tenant::with_database(&options).await else {
            return;
        };
        assert_contains!(
            said_of(&tenant.store.database_url).await,
            format!("Its encoding is {encoding}")
        );
    }
    let tenant = Tenant::with_role(&["SET default_transaction_read_only = on"])
        .await
        .unwrap();
    assert_contains!(said_of(&tenant.store.database_url).await, "is read-only");
}

#[tokio::test]
async fn a_full_redis_and_a_user_without_scripts_are_told_from_a_wrong_address() {
    let world = World::without_pods().await;
    if world.store.is_embedded() {
        return;
    }
    let redis = Redis::start().await;
    let url = redis.url().replace("//", "//bot:pass@");
    let examine = async || Examination::with(&world, &[("REDIS_URL", &url)]).await;

    let advised = "ACL SETUSER bot on >pass ~tilbot:* +@read +@write +@scripting +@connection";
    redis.command(&advised.split(' ').collect::<Vec<_>>()).await;
    assert_contains!(examine().await.said("ok", "redis"), "Redis answers");
    assert_eq!(redis.command(&["DBSIZE"]).await, "0");

    redis.command(&["CONFIG", "SET", "maxmemory", "1"]).await;
    let full = examine().await.said("failed", "redis");
    assert_contains!(full, "This Redis is full");
    assert_lacks!(full, "REDIS_URL");

    redis.command(&["CONFIG", "SET", "maxmemory", "0"]).await;
    for denied in ["-xadd", "-@scripting"] {
        redis.command(&["ACL", "SETUSER", "bot", denied]).await;
        assert_contains!(examine().await.said("failed", "redis"), "+@scripting");
    }
}
