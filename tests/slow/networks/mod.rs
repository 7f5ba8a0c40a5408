//! Pods against the real programs that stand between them and their database, Redis and Slack.

mod outages;
pub mod programs;
mod relays;
mod tls;

use crate::support::*;

fn env_with(world: &World, name: &str, changes: &[(&str, &str)]) -> Env {
    let mut env = world.env(name);
    env.extend(
        changes
            .iter()
            .map(|(name, value)| (name.to_string(), value.to_string())),
    );
    env
}

/// A request, a transaction, the outbox and a Home tab.
pub async fn does_its_work(world: &World, name: &str) {
    let member = world.member(name);
    member.command(&format!("/til Written by {name}")).await;
    let draft = member.dm(format!("Drafted by {name}")).await;
    member.sees_dm("This is now a draft").await;
    member.open_home().await;
    member.sees_home(&format!("Written by {name}")).await;
    member.sees_home(&format!("Drafted by {name}")).await;
    assert_eq!(draft.replies().len(), 1);
}

/// The value of a metric that has only the region's label.
async fn gauge(pod: &Process, name: &str) -> Option<f64> {
    let metrics = pod.ops("/metrics").await.1;
    metrics.lines().find_map(|line| {
        line.strip_prefix(name)?
            .strip_prefix('{')?
            .rsplit_once(' ')?
            .1
            .parse()
            .ok()
    })
}

async fn until_gauge(pod: &Process, name: &str, value: f64) {
    eventually(&format!("{name} is {value}"), async || {
        (gauge(pod, name).await == Some(value)).then_some(())
    })
    .await;
}

pub async fn until_readiness(pod: &Process, status: u16) {
    eventually(&format!("readiness is {status}"), async || {
        assert_eq!(pod.ops("/healthz").await.0, 200);
        (pod.ops("/readyz").await.0 == status).then_some(())
    })
    .await;
}
