//! Three real pods post on schedule while everything around them fails. `docs/guarantees.md` says
//! what this shows.
//!
//! `TEST_OCCURRENCES` is how many occurrences must be delivered, and `TEST_SEED` chooses the order
//! of the faults and the calls that Slack spoils. The timing of real processes is not repeatable.

mod checker;
mod cluster;
mod mayhem;
mod opener;
mod steps;
mod timetable;

use std::time::Instant;

use rand::{SeedableRng, rngs::StdRng};

use self::{cluster::Cluster, mayhem::Mayhem, timetable::Timetable};

const LONGEST_TAKEOVER_SECONDS: f64 = 30.0;

fn number(variable: &str, default: u64) -> u64 {
    std::env::var(variable).map_or(default, |text| {
        text.parse()
            .unwrap_or_else(|_| panic!("{variable} is no number"))
    })
}

#[tokio::test(flavor = "multi_thread")]
async fn no_fault_makes_a_duplicate_a_loss_or_an_occurrence_unaccounted_for() {
    let occurrences = number("TEST_OCCURRENCES", 1000);
    let seed = number("TEST_SEED", 1);
    let started = Instant::now();
    let cluster = Cluster::start().await;
    let mut timetable = Timetable::begin(&cluster.world, occurrences).await;
    let mut mayhem = Mayhem::new(cluster, StdRng::seed_from_u64(seed));

    let takeover = mayhem.freeze_two_and_kill_the_third().await.as_secs_f64();
    mayhem.round().await;
    while mayhem.runs_succeeded().await < occurrences {
        mayhem.round().await;
    }
    timetable.end(&mayhem.cluster.world).await;
    mayhem.calm_down().await;

    let verdict = checker::check(&mayhem.cluster.world, &timetable).await;
    println!(
        "seed {seed}, {} s, takeover in {takeover:.1} s\n{mayhem}\n{verdict}",
        started.elapsed().as_secs()
    );
    assert!(verdict.is_clean(), "the guarantee does not hold");
    assert!(verdict.delivered >= occurrences);
    assert!(takeover <= LONGEST_TAKEOVER_SECONDS);
    assert!(
        verdict.late_copies_deleted > 0,
        "the late copies that the suite makes did not arrive"
    );
    assert_eq!(
        verdict.regions.len(),
        cluster::PODS.len(),
        "a pod did no work"
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn a_failover_to_a_replica_that_lags_sends_nothing_twice() {
    let cluster = Cluster::start().await;
    let mut timetable = Timetable::begin(&cluster.world, 0).await;
    let mut mayhem = Mayhem::new(cluster, StdRng::seed_from_u64(number("TEST_SEED", 1)));

    timetable.forgotten = Some(mayhem.fail_over_to_a_replica_that_lags().await);
    timetable.end(&mayhem.cluster.world).await;
    mayhem.calm_down().await;

    let verdict = checker::check(&mayhem.cluster.world, &timetable).await;
    println!("{verdict}");
    assert!(verdict.is_clean(), "the guarantee does not hold");
    assert!(
        verdict.found_again > 0,
        "the replica had forgotten nothing that ran again"
    );
}
