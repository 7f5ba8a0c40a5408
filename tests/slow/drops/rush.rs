use std::{collections::HashSet, sync::atomic::Ordering::Relaxed, time::Duration};

use nix::sys::signal::Signal;
use rand::{RngExt, SeedableRng, rngs::StdRng, seq::SliceRandom};
use tokio::time::sleep;

use super::{
    checker::{check, told_won},
    crowd::{Crowd, seed},
    rig::Rig,
};
use crate::support::{Redis, eventually};

pub const COUPONS: usize = 500;
pub const CLAIMANTS: usize = 4000;
/// Small enough for the coupons to outlast every fault.
pub const WAVE: usize = 26;
pub const WAVE_LASTS: Duration = Duration::from_millis(200);
const HEARTBEAT: Duration = Duration::from_millis(1100);

#[derive(Clone, Copy, Debug, strum::VariantArray)]
enum Fault {
    FlushRedis,
    RestartRedis,
    EvictOneKey,
    FailOverToStaleReplica,
    KillPod,
    FreezePod,
    RestartPostgres,
    CrashPostgres,
}
use Fault::*;

#[tokio::test(flavor = "multi_thread")]
async fn under_every_fault_those_told_won_are_exactly_the_rows_in_sql() {
    let mut random = StdRng::seed_from_u64(seed());
    let mut rig = Rig::start().await;
    // A claim is then under way for long enough that faults hit it.
    rig.to_postgres
        .iter()
        .for_each(|proxy| proxy.set_round_trip(Duration::from_millis(10)));
    let mut crowd = Crowd::new(&rig.create(COUPONS).await, vec![rig.api(0), rig.api(1)]);
    let mut faults = <Fault as strum::VariantArray>::VARIANTS.repeat(2);
    faults.shuffle(&mut random);

    for fault in &faults {
        rig.until_pods_use_redis().await;
        inject(*fault, &mut rig, &mut crowd, WAVE, &mut random).await;
        crowd.is_answered().await;
    }
    rig.until_pods_use_redis().await;
    let before_the_rush = rig.rows().await.len();
    // The last coupons go, and most people lose, amid further faults.
    let last = [FlushRedis, KillPod, FlushRedis, RestartPostgres];
    let people = (CLAIMANTS - crowd.people) / last.len();
    for fault in last {
        inject(fault, &mut rig, &mut crowd, people, &mut random).await;
    }
    let heard = crowd.finish().await;

    let rows = rig.rows().await;
    let counts = &crowd.shared;
    println!(
        "seed {}: {} faults, {} claimants, {} requests ({} pending, {} broken off), {} told won, {} rows",
        seed(),
        faults.len() + last.len(),
        crowd.people,
        counts.requests.load(Relaxed),
        counts.pending.load(Relaxed),
        counts.broken.load(Relaxed),
        told_won(&heard).len(),
        rows.len()
    );
    assert_eq!(check(&heard, &rows, COUPONS), HashSet::new(), "{faults:?}");
    assert_eq!(
        before_the_rush,
        faults.len() * WAVE,
        "while coupons last, everyone wins"
    );
    assert!(
        counts.pending.load(Relaxed) > 0 && counts.broken.load(Relaxed) > 0,
        "the faults hit no claim"
    );
}

/// Sends in `people`, and strikes while they claim.
async fn inject(
    fault: Fault,
    rig: &mut Rig,
    crowd: &mut Crowd,
    people: usize,
    random: &mut StdRng,
) {
    let replica: Option<Redis> = if let FailOverToStaleReplica = fault {
        Some(rig.redis.replica().await)
    } else {
        None
    };
    let pod = random.random_range(0..2);
    let moment = WAVE_LASTS.mul_f64(random.random_range(0.1..0.7));
    crowd.arrive(people, WAVE_LASTS);
    sleep(moment).await;
    match fault {
        FlushRedis => rig.redis.flush().await,
        RestartRedis => {
            rig.redis.restart().await;
            sleep(HEARTBEAT).await;
        }
        EvictOneKey => {
            let keys = eventually("the drop is in Redis", async || {
                Some(rig.keys("*{drops}:[0-9]*").await).filter(|keys| !keys.is_empty())
            })
            .await;
            rig.redis
                .command(&["DEL", &keys[random.random_range(0..keys.len())]])
                .await;
        }
        FailOverToStaleReplica => {
            let replica = replica.unwrap();
            replica.promote().await;
            sleep(WAVE_LASTS / 4).await;
            rig.to_redis.redirect(&replica.url());
            rig.redis = replica;
            sleep(HEARTBEAT).await;
        }
        KillPod => {
            rig.pods[pod].kill().await;
            rig.pods[pod] = rig.spawn(pod, "info").await;
            crowd.shared.pods.lock()[pod] = rig.api(pod);
        }
        FreezePod => {
            rig.pods[pod].signal(Signal::SIGSTOP);
            rig.redis.flush().await;
            sleep(HEARTBEAT).await;
            rig.pods[pod].signal(Signal::SIGCONT);
        }
        RestartPostgres => rig.postgres.restart().await,
        CrashPostgres => {
            rig.postgres.crash().await;
            rig.postgres.start_again().await;
        }
    }
}
