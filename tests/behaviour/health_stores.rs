//! PostgreSQL and Redis as a strict operator sets them up. Each test needs `scripts/test`'s
//! servers.

use std::time::Duration;

use futures::future::join_all;
use sea_orm::{ConnectionTrait, Database};
use tilbot::db::Db;
use url::Url;

use crate::{assert_contains, assert_lacks, support::*};

/// An empty database, and the ordinary role that owns it.
pub struct Tenant {
    admin_url: String,
    role: String,
    pub store: Store,
}

impl Tenant {
    /// `None` when the tests run on the embedded database. `options` are those of `CREATE
    /// DATABASE`.
    pub async fn with_database(options: &str) -> Option<Self> {
        let admin_url = std::env::var("TEST_DATABASE_URL").ok()?;
        if std::env::var("TEST_STORE").as_deref() == Ok("embedded") {
            return None;
        }
        let role = format!("test_{:x}", rand::random::<u64>());
        let mut url = Url::parse(&admin_url).unwrap();
        url.set_path(&role);
        url.set_username(&role).unwrap();
        url.set_password(Some(&role)).unwrap();
        let store = Store {
            database_url: url.into(),
            redis_url: std::env::var("TEST_REDIS_URL").ok(),
        };
        let tenant = Self {
            admin_url,
            role: role.clone(),
            store,
        };
        tenant
            .administer(&format!("CREATE ROLE {role} LOGIN PASSWORD '{role}'"))
            .await;
        tenant
            .administer(&format!("CREATE DATABASE {role} OWNER {role} {options}"))
            .await;
        Some(tenant)
    }

    /// `changes` are those of `ALTER ROLE`.
    pub async fn with_role(changes: &[&str]) -> Option<Self> {
        let tenant = Self::with_database("").await?;
        for change in changes {
            tenant.alter_role(change).await;
        }
        Some(tenant)
    }

    pub async fn alter_role(&self, change: &str) {
        self.administer(&format!("ALTER ROLE {} {change}", self.role))
            .await;
    }

    /// The test's own connections are the superuser's, so that the role's limits are the pods'
    /// alone.
    async fn world(&self) -> World {
        let env = Env::from([
            ("DATABASE_URL".into(), self.store.database_url.clone()),
            no_slack(),
        ]);
        run(tempfile::tempdir().unwrap().path(), &env, &["migrate"])
            .await
            .ok();
        let mut url = Url::parse(&self.admin_url).unwrap();
        url.set_path(&self.role);
        let mut world = World::on(Store {
            database_url: url.into(),
            ..self.store.clone()
        })
        .await;
        world.store = self.store.clone();
        world
    }

    async fn connections(&self, world: &World) -> i64 {
        world
            .count(sql!(
                "SELECT count(*) FROM pg_stat_activity WHERE usename = $1",
                self.role
            ))
            .await
    }

    async fn administer(&self, statement: &str) {
        let admin = Database::connect(&self.admin_url).await.unwrap();
        admin.execute_unprepared(statement).await.unwrap();
        admin.close().await.unwrap();
    }
}

fn no_slack() -> (String, String) {
    ("SLACK_API_URL".into(), "http://127.0.0.1:9/api".into())
}

#[tokio::test]
async fn statements_and_transactions_share_however_few_connections_there_are() {
    for limit in [1, 10] {
        let Some(tenant) = Tenant::with_role(&[&format!("CONNECTION LIMIT {limit}")]).await else {
            return;
        };
        let db = Db::connect(&tenant.store.database_url.into())
            .await
            .unwrap();
        db.migrate().await.unwrap();
        let slow = || sql!("SELECT pg_sleep(0.02)");

        join_all((0..40).map(|_| db.run(slow())))
            .await
            .into_iter()
            .for_each(|done| _ = done.unwrap());

        let transact = async |_| {
            db.transaction("wait", |tx| async move { tx.run(slow()).await })
                .await
                .unwrap();
        };
        join_all((0..20).map(transact)).await;
    }
}

#[tokio::test]
async fn a_connection_comes_back_clean_from_a_failure_a_cancellation_or_an_abandoned_transaction() {
    let Some(tenant) = Tenant::with_role(&["CONNECTION LIMIT 1"]).await else {
        return;
    };
    let db = Db::connect(&tenant.store.database_url.into())
        .await
        .unwrap();
    db.run(sql!("CREATE TABLE marks (mark BIGINT PRIMARY KEY)"))
        .await
        .unwrap();
    let state = async || {
        db.one::<(i64, i64)>(sql!(
            "SELECT CAST(pg_backend_pid() AS BIGINT), count(*) FROM marks"
        ))
        .await
    };
    let before = state().await.unwrap();

    db.run(sql!("INSERT INTO marks VALUES (1), (1)"))
        .await
        .unwrap_err();
    tokio::time::timeout(
        Duration::from_millis(50),
        db.run(sql!("SELECT pg_sleep(0.3)")),
    )
    .await
    .unwrap_err();
    let abandoned = db.transaction("abandon", |tx| async move {
        tx.run(sql!("INSERT INTO marks VALUES (1)")).await.unwrap();
        Err::<(), _>(tilbot::error::Error::fault("on purpose"))
    });
    abandoned.await.unwrap_err();

    assert_eq!(state().await.unwrap(), before);
}

#[tokio::test]
async fn with_ten_connections_schedules_outlast_a_burst_and_pods_leave_room_for_others() {
    let Some(tenant) = Tenant::with_role(&["CONNECTION LIMIT 10"]).await else {
        return;
    };
    let mut world = tenant.world().await;
    world.start_pods().await;
    let mina = world.member("mina");
    mina.dm("A draft to be reminded of").await;
    world.settle().await;

    let burst = world
        .pods
        .iter()
        .flat_map(|pod| (0..40).map(|_| pod.ctx.db.run(sql!("SELECT pg_sleep(0.03)"))));
    assert!(join_all(burst).await.iter().all(Result::is_ok));
    world.at("2027-01-08 19:00").await;

    mina.sees_dm("⏰").await;
    eventually("the pods have left room", async || {
        (tenant.connections(&world).await <= 7).then_some(())
    })
    .await;
    assert_contains!(
        world
            .cli(&["schedule", "history", "til-reminder"])
            .await
            .ok(),
        "succeeded"
    );
}

#[tokio::test]
async fn a_pod_does_its_everyday_work_on_one_connection() {
    let Some(tenant) = Tenant::with_role(&["CONNECTION LIMIT 1"]).await else {
        return;
    };
    let mut world = tenant.world().await;
    let url = world.start_pod("gasan", &world.env("gasan")).await;
    world.slack.add_pod("pangyo", &url);

    interactions::everyday(&world, &world.member("mina"), async |name, act| {
        assert!(act.await.is_ok(), "{name}");
        world.settle().await;
    })
    .await;
    world.at("2027-01-11 09:00").await;

    assert_eq!(world.channel("digest").bot_messages().len(), 1);
    assert_eq!(
        world
            .count(sql!("SELECT count(*) FROM runs WHERE failures > 0"))
            .await,
        0
    );
}

#[tokio::test]
async fn a_roles_strict_defaults_fail_neither_first_starts_nor_writes_to_one_row() {
    let defaults = [
        "SET default_transaction_isolation = serializable",
        "SET lock_timeout = 1",
        "SET synchronous_commit = off",
    ];
    let Some(tenant) = Tenant::with_role(&defaults).await else {
        return;
    };
    let start = async |_| {
        let db = Db::connect(&tenant.store.database_url.clone().into())
            .await
            .unwrap();
        db.migrate().await.unwrap();
        db
    };
    let db = join_all((0..4).map(start)).await.remove(0);

    counts_to_a_hundred_at_once(&db).await;

    assert_eq!(
        db.value::<String>(sql!("SHOW synchronous_commit"))
            .await
            .unwrap(),
        "on"
    );
}

/// Half in statements of their own, and half in transactions.
async fn counts_to_a_hundred_at_once(db: &Db) {
    db.run(sql!(
        "CREATE TABLE counter AS SELECT CAST(0 AS BIGINT) AS count"
    ))
    .await
    .unwrap();
    let add = || sql!("UPDATE counter SET count = count + 1");
    let add_twice = async |_| {
        db.run(add()).await.unwrap();
        db.transaction("add", |tx| async move { tx.run(add()).await })
            .await
            .unwrap();
    };
    join_all((0..50).map(add_twice)).await;
    assert_eq!(
        db.value::<i64>(sql!("SELECT count FROM counter"))
            .await
            .unwrap(),
        100
    );
}

#[tokio::test]
async fn commands_that_only_read_work_on_a_read_only_database() {
    let tenant = Tenant::with_role(&[]).await;
    let mut world = match &tenant {
        Some(tenant) => tenant.world().await,
        None => World::embedded().await,
    };
    world.cli(&["migrate"]).await.ok();
    match &tenant {
        Some(tenant) => {
            tenant
                .alter_role("SET default_transaction_read_only = on")
                .await
        }
        None => world.store.database_url.push_str("?mode=ro"),
    }

    let commands = "settings list,schedule list,schedule history til-reminder,days-off list,outbox list,digest list,\
                    drop list,audit,migrate";
    for command in commands.split(',') {
        world
            .cli(&command.split(' ').collect::<Vec<_>>())
            .await
            .ok();
    }
    assert_contains!(
        world
            .cli(&["settings", "set", "locale", "ko"])
            .await
            .error()
            .replace('-', ""),
        "readonly"
    );
}

#[tokio::test]
async fn with_a_redis_user_that_lacks_a_command_a_clicked_tab_stays() {
    for denied in ["-@scripting", "-script", "-hincrby", "-hmget"] {
        let Some(tenant) = Tenant::with_role(&[]).await else {
            return;
        };
        let redis = Redis::start().await;
        assert_eq!(
            redis
                .command(&[
                    "ACL", "SETUSER", "bot", "on", ">pass", "~*", "+@all", denied
                ])
                .await,
            "OK"
        );
        let redis_url = Some(redis.url().replace("//", "//bot:pass@"));
        let mut world = World::on(Store {
            redis_url,
            ..tenant.store
        })
        .await;
        world.start_pods().await;
        let mina = world.member("mina");
        mina.open_home().await;
        world.settle().await;

        mina.via("gasan").click("My archive").await;
        world.settle().await;

        assert_eq!(mina.home().selected_tab(), "My archive", "{denied}");
        assert_eq!(
            mina.via("pangyo").open_home().await.selected_tab(),
            "My archive",
            "{denied}"
        );
        assert_lacks!(redis.command(&["KEYS", "*"]).await, "home");
    }
}
