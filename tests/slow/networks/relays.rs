//! What stands in between: PgBouncer, an address that fails over, and an HTTPS proxy.

use std::sync::{
    Arc,
    atomic::{AtomicUsize, Ordering},
};

use rustls::pki_types::{CertificateDer, PrivateKeyDer, pem::PemObject};
use sea_orm::{ConnectionTrait, Database};
use tilbot::db::Db;
use tokio::net::{TcpListener, TcpStream};
use url::Url;

use super::{
    does_its_work, env_with,
    programs::{Authority, Program, free_port, is_root},
    until_gauge,
};
use crate::{assert_contains, assert_lacks, support::*};

/// An empty database behind PgBouncer, whose transactions are serializable unless they say
/// otherwise.
async fn behind_pgbouncer(more_settings: &str) -> (Store, Program) {
    let empty = Store::postgres().await;
    let port = free_port();
    let mut url = Url::parse(&empty.database_url).unwrap();
    let strict = format!(
        "ALTER DATABASE {} SET default_transaction_isolation = serializable",
        &url.path()[1..]
    );
    Database::connect(&empty.database_url)
        .await
        .unwrap()
        .execute_unprepared(&strict)
        .await
        .unwrap();
    // Fewer server connections than the pods hold, so that each is handed from one client to the
    // next.
    let config = format!(
        "[databases]\n* = host=127.0.0.1 port={} user=postgres\n[pgbouncer]\nlisten_addr = 127.0.0.1\n\
         listen_port = {port}\nunix_socket_dir =\nauth_type = any\npool_mode = transaction\ndefault_pool_size = 3\n\
         max_prepared_statements = 200\n{more_settings}",
        url.port().unwrap()
    );
    let words: &[&str] = if is_root() {
        &["pgbouncer", "--user", "nobody"]
    } else {
        &["pgbouncer"]
    };
    let pgbouncer = Program::start(words, &config, port).await;
    url.set_port(Some(port)).unwrap();
    (
        Store {
            database_url: url.into(),
            ..empty
        },
        pgbouncer,
    )
}

#[tokio::test]
async fn writes_to_one_row_all_succeed_through_a_pgbouncer_that_keeps_no_setting_and_takes_few_clients()
 {
    let forgetful =
        "server_reset_query = RESET ALL\nserver_reset_query_always = 1\nmax_client_conn = 5\n";
    let (store, _pgbouncer) = behind_pgbouncer(forgetful).await;
    let db = Db::connect(&store.database_url.into()).await.unwrap();
    assert_eq!(
        db.value::<String>(sql!("SHOW transaction_isolation"))
            .await
            .unwrap(),
        "serializable"
    );
    db.run(sql!(
        "CREATE TABLE counter AS SELECT CAST(0 AS BIGINT) AS count"
    ))
    .await
    .unwrap();
    let add = || sql!("UPDATE counter SET count = count + 1");
    let add_twice = async |_| {
        db.run(add()).await.unwrap();
        let tx = db.begin().await.unwrap();
        tx.run(add()).await.unwrap();
        tx.commit().await.unwrap();
    };

    futures::future::join_all((0..50).map(add_twice)).await;

    assert_eq!(
        db.value::<i64>(sql!("SELECT count FROM counter"))
            .await
            .unwrap(),
        100
    );
}

#[tokio::test]
async fn two_pods_migrate_and_serve_through_pgbouncer_in_transaction_mode() {
    let (store, pgbouncer) = behind_pgbouncer("").await;
    let folder = tempfile::tempdir().unwrap();
    let env = Env::from([("DATABASE_URL".into(), store.database_url.clone())]);

    let migrations = [(); 3].map(|()| run(folder.path(), &env, &["migrate"]));
    futures::future::join_all(migrations)
        .await
        .into_iter()
        .for_each(|output| _ = output.ok());
    let world = World::on(store).await;
    let pods = [world.spawn("gasan").await, world.spawn("pangyo").await];
    let names = ["mina", "joon", "sora", "hana", "yuri", "dami"];
    futures::future::join_all(names.map(|name| does_its_work(&world, name))).await;
    world.at("2027-01-08 19:00").await;

    names.iter().for_each(|name| {
        assert_eq!(
            world.slack.member(name).dm_channel().bot_messages().len(),
            2
        )
    });
    pods.iter()
        .for_each(|pod| assert_lacks!(pod.log(), "database"));
    assert_lacks!(pgbouncer.log(), "ERROR");
}

#[tokio::test]
async fn after_a_redis_failover_pods_leave_the_old_master_that_answers_readonly() {
    let old = Redis::start().await;
    let new = old.replica().await;
    let address = Proxy::before(&old.url()).await;
    let world = World::on(Store {
        redis_url: Some(address.url.clone()),
        ..Store::postgres().await
    })
    .await;
    let pods = [world.spawn("gasan").await, world.spawn("pangyo").await];
    let mina = world.admin("mina");
    mina.open_home().await;
    mina.click("Admin").await;
    mina.sees_tab("Admin").await;
    let replicated = async || {
        new.command(&["KEYS", "*"])
            .await
            .contains(&mina.id().to_string())
            .then_some(())
    };
    eventually("the replica has her tab", replicated).await;

    // Open connections stay with the old master.
    new.promote().await;
    address.redirect(&new.url());
    old.command(&["REPLICAOF", "127.0.0.1", &new.port().to_string()])
        .await;
    does_its_work(&world, "joon").await;

    for pod in &pods {
        eventually("the pod has noticed", async || {
            pod.log().contains("Redis is away").then_some(())
        })
        .await;
        until_gauge(pod, "tilbot_redis_up", 1.0).await;
    }
    assert_contains!(
        old.command(&["INFO", "errorstats"]).await,
        "errorstat_READONLY"
    );
    for pod in ["gasan", "pangyo"] {
        let has_her_tab =
            async || (mina.via(pod).open_home().await.selected_tab() == "Admin").then_some(());
        eventually("the pod reads her tab from the new master", has_her_tab).await;
    }
    does_its_work(&world, "sora").await;
    assert_contains!(
        new.command(&["KEYS", "*"]).await,
        world.slack.member("sora").id().to_string()
    );
}

/// Puts the local Slack behind TLS, and counts the connections that it takes.
async fn front_with_tls(slack: &LocalSlack, authority: &Authority) -> Arc<AtomicUsize> {
    tilbot::slack::use_ring();
    let certificate = CertificateDer::from_pem_file(authority.file("server.crt")).unwrap();
    let key = PrivateKeyDer::from_pem_file(authority.file("server.key")).unwrap();
    let provider = rustls::crypto::CryptoProvider::get_default()
        .unwrap()
        .clone();
    let config = rustls::ServerConfig::builder_with_provider(provider)
        .with_safe_default_protocol_versions()
        .unwrap();
    let config = config
        .with_no_client_auth()
        .with_single_cert(vec![certificate], key)
        .unwrap();
    let acceptor = tokio_rustls::TlsAcceptor::from(Arc::new(config));
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let behind = slack.url().replace("http://", "");
    slack.set_url(&format!("https://{}", listener.local_addr().unwrap()));
    let connections = Arc::new(AtomicUsize::new(0));
    let counted = connections.clone();
    tokio::spawn(async move {
        while let Ok((client, _)) = listener.accept().await {
            counted.fetch_add(1, Ordering::Relaxed);
            let handshake = acceptor.accept(client);
            let behind = behind.clone();
            tokio::spawn(async move {
                tokio::io::copy_bidirectional(
                    &mut handshake.await?,
                    &mut TcpStream::connect(behind).await?,
                )
                .await
            });
        }
    });
    connections
}

#[tokio::test]
async fn with_https_proxy_the_web_api_and_the_socket_both_go_through_it() {
    let world = World::without_pods().await;
    let authority = Authority::new().await;
    let port = free_port();
    let connections = front_with_tls(&world.slack, &authority).await;
    let slack_port = Url::parse(&world.slack.url()).unwrap().port().unwrap();
    let config = format!(
        "Listen 127.0.0.1\nPort {port}\nConnectPort {slack_port}\nBasicAuth tilbot secret\nLogLevel Connect\n"
    );
    let tinyproxy = Program::start(&["tinyproxy", "-d", "-c"], &config, port).await;
    let through = [
        (
            "HTTPS_PROXY",
            &*format!("http://tilbot:secret@127.0.0.1:{port}"),
        ),
        ("SSL_CERT_FILE", &authority.file("ca.crt")),
        ("SLACK_APP_TOKEN", &world.slack.app_token("gasan")),
    ];

    let pod = world
        .spawn_with("gasan", &env_with(&world, "gasan", &through))
        .await;
    assert_eq!(world.slack.sockets(), ["gasan"], "{}", pod.log());
    does_its_work(&world, "mina").await;

    let tunnels = tinyproxy
        .log()
        .matches(&format!("CONNECT 127.0.0.1:{slack_port}"))
        .count();
    assert!(
        tunnels >= 2 && tunnels >= connections.load(Ordering::Relaxed),
        "{}",
        tinyproxy.log()
    );
    drop(tinyproxy);
    until_gauge(&pod, "tilbot_socket_connected", 0.0).await;
    assert_lacks!(pod.log(), "secret");
}
