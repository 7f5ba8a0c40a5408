//! Redis, and whether every pod uses the same one.

use super::{
    Report,
    database::{Stored, regions},
};
use crate::{
    cache::{Cache, Inspection},
    config::Config,
    error::Result,
    workspace::pods::LivePod,
};

const CHECK: &str = "redis";
const SHARE_ONE: &str = "Give every pod the same REDIS_URL. Until then tabs and drops go through \
                         SQL, which is slower.";

pub(super) async fn examine(config: &Config, stored: &Stored, report: &mut Report) {
    match inspect(config, stored).await {
        Ok(Some(redis)) => with_redis(redis, &stored.pods, report),
        Ok(None) => without_redis(&stored.pods, report),
        Err(error) => {
            let fix = "Check REDIS_URL and TILBOT_REDIS_CA_FILE, and that the address leads to a \
                       running primary. Pods work from SQL meanwhile.";
            report.fail(CHECK, format!("Redis cannot be used: {error}"), fix);
        }
    }
}

async fn inspect(config: &Config, stored: &Stored) -> Result<Option<Inspection>> {
    let cache = Cache::new(config, stored.installation)?;
    Ok(cache.inspect().await?)
}

fn without_redis(pods: &[LivePod], report: &mut Report) {
    if pods.len() > 1 && pods.iter().any(|pod| pod.cache.is_none()) {
        let finding = "Several pods are running, and not all have Redis.";
        report.warn(CHECK, finding, SHARE_ONE);
    } else {
        report.ok(CHECK, "REDIS_URL is not set. One pod needs none.");
    }
}

fn with_redis(redis: Inspection, pods: &[LivePod], report: &mut Report) {
    let elsewhere: Vec<&LivePod> = pods
        .iter()
        .filter(|pod| pod.cache.is_none() || pod.cache != redis.id)
        .collect();
    if redis.is_replica {
        let finding = "This Redis is a replica, and takes no writes.";
        report.fail(CHECK, finding, "Point REDIS_URL at the primary.");
    } else if let Some(refusal) = redis.refusal {
        explain_refusal(&refusal.to_string(), report);
    } else if elsewhere.is_empty() {
        report.ok(CHECK, "Redis answers, and every running pod uses it.");
    } else {
        let finding = format!("These pods do not use this Redis: {}.", regions(elsewhere));
        report.fail(CHECK, finding, SHARE_ONE);
    }
}

/// Redis words an error from inside a script differently in each version, so this goes by the text.
fn explain_refusal(refusal: &str, report: &mut Report) {
    let says = |words: &[&str]| words.iter().any(|word| refusal.contains(word));
    let (finding, fix) = if says(&["maxmemory"]) {
        (
            "This Redis is full",
            "Raise its maxmemory, or free some of what others keep in it.",
        )
    } else if says(&["permission", "NOPERM", "can't run", "can't access"]) {
        let fix = "Allow the user `~tilbot:* +@read +@write +@scripting +@connection`.";
        ("This Redis user may not do all that pods need", fix)
    } else {
        (
            "This Redis refuses what pods need",
            "Use Redis 6.2 or later, with scripts on, and see its log.",
        )
    };
    report.fail(
        CHECK,
        format!("{finding}: {refusal}"),
        format!("{fix} Pods work from SQL meanwhile."),
    );
}
