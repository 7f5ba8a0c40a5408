//! Real promotions of PostgreSQL, seen by pods whose role has no privileges.

use std::{collections::HashMap, time::Duration};

use url::Url;

use super::{
    checker::{Said, check},
    crowd::Crowd,
};
use crate::{
    networks::programs::{Program, free_port, is_root},
    support::*,
};

const COUPONS: usize = 200;
const WAVE: usize = 40;
const WAVE_LASTS: Duration = Duration::from_millis(300);

/// Two pods behind one address that follows the primary, and an open drop.
struct Site {
    pods: Vec<Process>,
    world: World,
    postgres: Postgres,
    address: Proxy,
    drop: String,
    _pgbouncer: Option<Program>,
    _redis: Redis,
}

impl Site {
    async fn start(through_pgbouncer: bool) -> Self {
        let (postgres, redis) = tokio::join!(Postgres::start(), Redis::start());
        postgres.query("CREATE ROLE tilbot LOGIN").await;
        postgres.query("CREATE DATABASE tilbot OWNER tilbot").await;
        let address = Proxy::before(&format!(
            "postgres://tilbot@127.0.0.1:{}/tilbot",
            postgres.port()
        ))
        .await;
        let mut url = Url::parse(&address.url).unwrap();
        let pgbouncer = if through_pgbouncer {
            Some(put_pgbouncer_before(&mut url).await)
        } else {
            None
        };
        let world = World::on(Store {
            database_url: url.into(),
            redis_url: Some(redis.url()),
        })
        .await;
        let pods = vec![world.spawn("gasan").await, world.spawn("pangyo").await];
        let drop = Api::at(&pods[0].url)
            .create(json!({ "title": "Coffee", "quantity": COUPONS }))
            .await;
        Self {
            pods,
            world,
            postgres,
            address,
            drop,
            _pgbouncer: pgbouncer,
            _redis: redis,
        }
    }

    fn crowd(&self) -> Crowd {
        Crowd::new(
            &self.drop,
            self.pods.iter().map(|pod| Api::at(&pod.url)).collect(),
        )
    }

    async fn fail_over_to(&mut self, standby: Postgres) {
        self.postgres.fail_over_to(standby).await;
        self.address.redirect(&self.postgres.url());
    }

    /// A connection from before a failover fails once.
    async fn ask<T: sea_orm::TryGetableMany>(&self, query: Sql) -> Vec<T> {
        eventually("SQL answers", async || {
            self.world.ctx.db.all(query.clone()).await.ok()
        })
        .await
    }

    async fn until_both_pods_have_seen_synchronous_replication(&self) {
        let vouching = sql!("SELECT count(vouches_for) FROM pods");
        eventually("both pods vouch", async || {
            (self.ask::<(i64,)>(vouching.clone()).await == [(2,)]).then_some(())
        })
        .await;
    }

    async fn status(&self) -> Value {
        let api = Api::at(&self.pods[0].url);
        let path = format!("/drops/{}", self.drop);
        eventually("the pod answers", async || {
            Some(api.get(&path).await).filter(|answer| answer.0 == 200)
        })
        .await
        .1["status"]
            .clone()
    }

    /// Loses a wave of wins, and fails over in the middle of the next.
    async fn lose_wins_and_go_on_with_new_codes(&mut self, standby: Postgres) {
        let mut crowd = self.crowd();
        crowd.arrive(WAVE, WAVE_LASTS);
        crowd.is_answered().await;
        crowd.arrive(WAVE, WAVE_LASTS);
        self.fail_over_to(standby).await;
        crowd.arrive(WAVE, WAVE_LASTS);
        crowd.is_answered().await;

        assert_eq!(self.status().await, "paused");
        assert_eq!(
            self.ask::<(i64,)>(sql!("SELECT count(*) FROM claims"))
                .await,
            [(0,)]
        );
        self.world.cli(&["drop", "withhold", &self.drop]).await.ok();
        self.world
            .cli(&["drop", "reopen", &self.drop, "--left", &WAVE.to_string()])
            .await
            .ok();
        crowd.arrive(WAVE, WAVE_LASTS);
        crowd.is_answered().await;

        let mut holders = HashMap::new();
        for heard in crowd.shared.heard.lock().iter() {
            if let Said::Won { code, .. } = &heard.said {
                assert_eq!(
                    *holders.entry(code.clone()).or_insert(heard.user.clone()),
                    heard.user,
                    "{code:?} went twice"
                );
            }
        }
        assert!(holders.len() >= 2 * WAVE);
    }
}

async fn put_pgbouncer_before(url: &mut Url) -> Program {
    let port = free_port();
    let config = format!(
        "[databases]\n* = host=127.0.0.1 port={} user=tilbot\n[pgbouncer]\nlisten_addr = 127.0.0.1\n\
         listen_port = {port}\nunix_socket_dir =\nauth_type = any\npool_mode = transaction\n\
         max_prepared_statements = 200\nserver_login_retry = 1\n",
        url.port().unwrap()
    );
    url.set_port(Some(port)).unwrap();
    let words: &[&str] = if is_root() {
        &["pgbouncer", "--user", "nobody"]
    } else {
        &["pgbouncer"]
    };
    Program::start(words, &config, port).await
}

#[tokio::test(flavor = "multi_thread")]
async fn after_a_failover_to_a_replica_that_lags_no_code_goes_twice_behind_pgbouncer_either() {
    for through_pgbouncer in [false, true] {
        let mut site = Site::start(through_pgbouncer).await;
        let mut replica = site.postgres.standby().await;
        replica.stop().await;

        site.lose_wins_and_go_on_with_new_codes(replica).await;
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_standby_that_was_synchronous_until_the_primary_went_on_without_it_is_not_trusted() {
    let mut site = Site::start(false).await;
    let mut standby = site.postgres.synchronous_standby().await;
    site.until_both_pods_have_seen_synchronous_replication()
        .await;

    standby.stop().await;
    site.postgres
        .query("ALTER SYSTEM RESET synchronous_standby_names")
        .await;
    site.postgres.query("SELECT pg_reload_conf()").await;
    let vouching = sql!("SELECT count(vouches_for) FROM pods");
    eventually("a pod has noticed", async || {
        (site.ask::<(i64,)>(vouching.clone()).await != [(2,)]).then_some(())
    })
    .await;

    site.lose_wins_and_go_on_with_new_codes(standby).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn after_a_failover_to_a_synchronous_standby_the_drop_goes_on() {
    let mut site = Site::start(false).await;
    let standby = site.postgres.synchronous_standby().await;
    site.until_both_pods_have_seen_synchronous_replication()
        .await;
    let mut crowd = site.crowd();
    crowd.arrive(WAVE, WAVE_LASTS);
    crowd.is_answered().await;

    crowd.arrive(COUPONS, WAVE_LASTS);
    site.postgres.crash().await;
    standby.promote().await;
    site.address.redirect(&standby.url());
    let heard = crowd.finish().await;

    let rows = site
        .ask(sql!(
            "SELECT claimant, code FROM claims LEFT JOIN codes USING (slot) ORDER BY slot"
        ))
        .await;
    assert_eq!(check(&heard, &rows, COUPONS), [].into());
    let recoveries: Vec<(String,)> = site
        .ask(sql!("SELECT detail FROM audit WHERE action = 'recover'"))
        .await;
    assert_eq!(recoveries, [("replication was synchronous".into(),)]);
}
