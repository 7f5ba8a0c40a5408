//! The database, what is stored in it, and Redis.

use secrecy::ExposeSecret;

use super::{Lead, Report};
use crate::{
    cache::Cache,
    config::Config,
    db::Db,
    error::Result,
    ids::{ChannelId, TeamId},
    outbox,
    scheduler::ScheduleName,
    sql,
    workspace::{
        Settings,
        pods::{self, LivePod},
    },
};

/// What the other checks need from the database, as far as it could be read.
#[derive(Default)]
pub(super) struct Stored {
    pub lead: Option<Lead>,
    pub team: Option<TeamId>,
    pub settings: Settings,
    pub post_channels: Vec<(ScheduleName, ChannelId)>,
    installation: i64,
    pods: Vec<LivePod>,
}

pub(super) async fn examine(config: &Config, report: &mut Report) -> Stored {
    let mut stored = Stored::default();
    if let Err(error) = database(config, &mut stored, report).await {
        let fix = "Check DATABASE_URL, that the server is up, and the way to it from here.";
        report.fail("database", error.to_string(), fix);
    }
    if let Err(error) = redis(config, &stored, report).await {
        let fix = "Check REDIS_URL and TILBOT_REDIS_CA_FILE, and that the address leads to a running primary. \
                   Pods work from SQL meanwhile.";
        report.fail("redis", format!("Redis cannot be used: {error}"), fix);
    }
    stored
}

async fn database(config: &Config, stored: &mut Stored, report: &mut Report) -> Result<()> {
    const MIGRATE: &str =
        "Run `tilbot migrate`, or start a pod of this version, which does the same.";
    if let Some(file) = Db::missing_file(config.database_url.expose_secret()) {
        report.warn(
            "database",
            format!("There is no database at {} yet.", file.display()),
            MIGRATE,
        );
        return Ok(());
    }
    let db = Db::connect(&config.database_url).await?;
    if db.is_postgres() {
        postgres(&db, report).await?;
    } else {
        sqlite(&db, report).await;
    }
    let pending = db.pending_migrations().await?;
    if pending.len() == Db::migration_count() {
        report.warn("migrations", "The database is empty.", MIGRATE);
        return Ok(());
    } else if pending.is_empty() {
        report.ok("migrations", "All are applied.");
    } else {
        report.warn(
            "migrations",
            format!("Not yet applied: {}.", pending.join(", ")),
            MIGRATE,
        );
    }
    stored.lead = Some(Lead::of(db.now().await?));
    if let Some((id, team)) = db
        .first::<(i64, TeamId)>(sql!("SELECT id, team FROM installation"))
        .await?
    {
        (stored.installation, stored.team) = (id, Some(team).filter(|team| !team.0.is_empty()));
    }
    stored.pods = pods::live(&db).await?;
    if stored.pods.is_empty() {
        report.warn(
            "pods",
            "No pod is running.",
            "Start one with `tilbot serve`.",
        );
    } else {
        report.ok("pods", format!("Running in: {}.", regions(&stored.pods)));
    }
    stored.settings = Settings::load(&db).await?;
    settings(&db, &stored.settings, report).await?;
    stored.post_channels = super::schedules::examine(&db, report).await?;
    match outbox::review::backlog(&db).await? {
        backlog if backlog.parked == 0 => report.ok(
            "outbox",
            format!("{} waiting, none parked.", backlog.waiting),
        ),
        backlog => report.fail(
            "outbox",
            format!("{} parked, and not being sent.", backlog.parked),
            "`tilbot outbox list` gives the reasons. Mend them, then run `tilbot outbox retry ID`.",
        ),
    }
    if pending.is_empty() {
        super::set_aside::examine(&db, report).await;
    }
    Ok(())
}

async fn postgres(db: &Db, report: &mut Report) -> Result<()> {
    let facts = sql!(
        "SELECT pg_is_in_recovery(), current_setting('transaction_read_only') = 'on', current_setting('server_encoding')"
    );
    let (is_standby, is_read_only, encoding): (bool, bool, String) = db.one(facts).await?;
    let findings_before = report.0.len();
    if is_standby {
        report.fail(
            "database",
            "This PostgreSQL is a standby.",
            "Point DATABASE_URL at the primary.",
        );
    } else if is_read_only {
        let fix = "Turn default_transaction_read_only off for the role, the database and the server. A managed \
                   service may turn it on when the disk is full.";
        report.fail("database", "This PostgreSQL is read-only.", fix);
    }
    if encoding != "UTF8" {
        let fix = "Dump it, and restore it into one made with `createdb --encoding UTF8 --template template0`.";
        report.fail(
            "database",
            format!("Its encoding is {encoding}, and people's text needs UTF8."),
            fix,
        );
    }
    if report.0.len() == findings_before {
        report.ok(
            "database",
            "PostgreSQL answers, takes writes and holds UTF8.",
        );
    }
    Ok(())
}

/// SQLite opens a file that it may not write to, and only says so at the first write. This one is
/// never committed.
async fn sqlite(db: &Db, report: &mut Report) {
    let write = async {
        db.begin()
            .await?
            .run(sql!("CREATE TABLE doctor (trial BIGINT)"))
            .await
    };
    match write.await {
        Ok(_) => report.ok("database", "The SQLite file opens and takes writes."),
        Err(error) => {
            let fix =
                "Let this user write to the file and its folder, and check that the disk has room.";
            report.fail(
                "database",
                format!("The SQLite file takes no writes: {error}"),
                fix,
            );
        }
    }
}

async fn settings(db: &Db, settings: &Settings, report: &mut Report) -> Result<()> {
    let findings_before = report.0.len();
    for (name, value) in db
        .all::<(String, String)>(sql!("SELECT key, value FROM settings"))
        .await?
    {
        if let Ok(Err(error)) = name.parse().map(|key| Settings::default().set(key, &value)) {
            let fix = format!("Run `tilbot settings set {name} VALUE`.");
            report.fail(
                "settings",
                format!("The stored {name} is ignored: {error}"),
                fix,
            );
        }
    }
    let needed = [
        ("tech-channels", settings.tech_channels.is_empty()),
        ("digest-channel", settings.digest_channel.is_none()),
    ];
    for (name, _) in needed.into_iter().filter(|(_, unset)| *unset) {
        let fix =
            format!("Choose it in the Admin tab, or run `tilbot settings set {name} CHANNEL_ID`.");
        report.warn(
            "settings",
            format!("{name} is not set, so there is no digest."),
            fix,
        );
    }
    if report.0.len() == findings_before {
        report.ok(
            "settings",
            format!("Time zone {}, language {}.", settings.zone, settings.locale),
        );
    }
    Ok(())
}

async fn redis(config: &Config, stored: &Stored, report: &mut Report) -> Result<()> {
    const SHARE: &str = "Give every pod the same REDIS_URL. Until then tabs and drops go through SQL, which is slower.";
    let Some(here) = Cache::new(config, stored.installation)?.peek().await? else {
        if stored.pods.len() > 1 && stored.pods.iter().any(|pod| pod.cache.is_none()) {
            report.warn(
                "redis",
                "Several pods are running, and not all have Redis.",
                SHARE,
            );
        } else {
            report.ok("redis", "REDIS_URL is not set. One pod needs none.");
        }
        return Ok(());
    };
    let elsewhere: Vec<&LivePod> = stored
        .pods
        .iter()
        .filter(|pod| pod.cache.is_none() || pod.cache != here.id)
        .collect();
    if here.is_replica {
        report.fail(
            "redis",
            "This Redis is a replica, and takes no writes.",
            "Point REDIS_URL at the primary.",
        );
    } else if let Some(refusal) = here.refusal {
        redis_refuses(&refusal.to_string(), report);
    } else if elsewhere.is_empty() {
        report.ok("redis", "Redis answers, and every running pod uses it.");
    } else {
        report.fail(
            "redis",
            format!("These pods do not use this Redis: {}.", regions(elsewhere)),
            SHARE,
        );
    }
    Ok(())
}

/// Redis words an error from inside a script differently in each version, so this goes by the text.
fn redis_refuses(refusal: &str, report: &mut Report) {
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
        "redis",
        format!("{finding}: {refusal}"),
        format!("{fix} Pods work from SQL meanwhile."),
    );
}

fn regions<'a>(pods: impl IntoIterator<Item = &'a LivePod>) -> String {
    pods.into_iter()
        .map(|pod| pod.region.as_str())
        .collect::<Vec<_>>()
        .join(", ")
}
