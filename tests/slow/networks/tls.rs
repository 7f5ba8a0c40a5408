//! TLS with a private CA, set up as `docs/deploying.md` says.

use std::{
    fs::{self, Permissions},
    os::unix::fs::{MetadataExt, PermissionsExt, chown},
};

use super::{
    does_its_work, env_with,
    programs::{Authority, free_port},
    until_gauge,
};
use crate::{assert_contains, support::*};

#[tokio::test]
async fn postgres_is_reached_over_tls_with_its_private_ca_and_with_no_other() {
    let ours = Authority::new().await;
    let another = Authority::new().await;
    let mut postgres = Postgres::start().await;
    let owner = postgres.folder().metadata().unwrap().uid();
    for name in ["server.crt", "server.key"] {
        let file = postgres.folder().join(name);
        fs::copy(ours.file(name), &file).unwrap();
        fs::set_permissions(&file, Permissions::from_mode(0o600)).unwrap();
        chown(&file, Some(owner), None).unwrap();
    }
    postgres.query("ALTER SYSTEM SET ssl = on").await;
    fs::write(
        postgres.folder().join("pg_hba.conf"),
        "hostssl all all 127.0.0.1/32 trust\n",
    )
    .unwrap();
    postgres.restart().await;
    let world = World::on(Store::on(&postgres.url(), None).await).await;
    let trusting = |authority: &Authority| {
        let url = format!(
            "{}?sslmode=verify-full&sslrootcert={}",
            world.store.database_url,
            authority.file("ca.crt")
        );
        env_with(&world, "gasan", &[("DATABASE_URL", &url)])
    };

    let _pod = world.spawn_with("gasan", &trusting(&ours)).await;
    does_its_work(&world, "mina").await;

    assert_contains!(
        run(world.folder.path(), &trusting(&another), &["serve"])
            .await
            .error(),
        "certificate"
    );
}

#[tokio::test]
async fn redis_is_reached_over_tls_with_its_private_ca_and_with_no_other() {
    let ours = Authority::new().await;
    let another = Authority::new().await;
    let port = free_port().to_string();
    let certificate = ours.file("server.crt");
    let key = ours.file("server.key");
    let tls = [
        "--tls-port",
        &port,
        "--tls-cert-file",
        &certificate,
        "--tls-key-file",
        &key,
        "--tls-auth-clients",
        "no",
    ];
    let redis = Redis::start_with(&tls).await;
    let world = World::on(Store::postgres().await).await;
    let trusting = |authority: &Authority| {
        let url = format!("rediss://127.0.0.1:{port}");
        let ca = authority.file("ca.crt");
        env_with(
            &world,
            "gasan",
            &[("REDIS_URL", &url), ("TILBOT_REDIS_CA_FILE", &ca)],
        )
    };

    let mut distrustful = world.spawn_with("gasan", &trusting(&another)).await;
    until_gauge(&distrustful, "tilbot_redis_up", 0.0).await;
    assert_contains!(distrustful.log(), "certificate");
    assert_eq!(redis.command(&["DBSIZE"]).await, "0");
    distrustful.terminate().await;

    let pod = world.spawn_with("gasan", &trusting(&ours)).await;
    until_gauge(&pod, "tilbot_redis_up", 1.0).await;
    does_its_work(&world, "mina").await;
    assert_contains!(
        redis.command(&["KEYS", "*"]).await,
        world.slack.member("mina").id().to_string()
    );
}
