//! The database, and what is stored in it.

use secrecy::ExposeSecret;

use super::{ClockOffset, Report};
use crate::{
    config::Config,
    db::{
        Db,
        inspect::{Inspection, PostgresFacts},
    },
    error::Result,
    ids::{ChannelId, TeamId},
    outbox,
    scheduler::ScheduleName,
    workspace::{
        Identity, Settings,
        pods::{self, LivePod},
        settings,
    },
};

const MIGRATE: &str = "Run `tilbot migrate`, or start a pod of this version, which does the same.";

/// What the other checks need from the database, as far as it could be read.
#[derive(Default)]
pub(super) struct Stored {
    pub clock: Option<ClockOffset>,
    pub installation: i64,
    pub team: Option<TeamId>,
    pub pods: Vec<LivePod>,
    pub settings: Settings,
    pub post_channels: Vec<(ScheduleName, ChannelId)>,
}

pub(super) async fn examine(config: &Config, report: &mut Report) -> Stored {
    let mut stored = Stored::default();
    if let Err(error) = check_all(config, &mut stored, report).await {
        let fix = "Check DATABASE_URL, that the server is up, and the way to it from here.";
        report.fail("database", error.to_string(), fix);
    }
    stored
}

async fn check_all(config: &Config, stored: &mut Stored, report: &mut Report) -> Result<()> {
    // Connecting would create the file.
    if let Some(file) = Db::missing_file(config.database_url.expose_secret()) {
        let finding = format!("There is no database at {} yet.", file.display());
        report.warn("database", finding, MIGRATE);
        return Ok(());
    }
    let db = Db::connect(&config.database_url).await?;
    check_engine(db.inspect().await?, report);

    let pending = db.pending_migrations().await?;
    if pending.len() == Db::migration_count() {
        report.warn("migrations", "The database is empty.", MIGRATE);
        return Ok(());
    }
    if pending.is_empty() {
        report.ok("migrations", "All are applied.");
    } else {
        let finding = format!("Not yet applied: {}.", pending.join(", "));
        report.warn("migrations", finding, MIGRATE);
    }

    stored.clock = Some(ClockOffset::of(db.now().await?));
    if let Some(identity) = Identity::find(&db).await? {
        stored.installation = identity.installation;
        stored.team = Some(identity.team).filter(|team| !team.0.is_empty());
    }
    stored.pods = pods::live(&db).await?;
    check_pods(&stored.pods, report);
    stored.settings = Settings::load(&db).await?;
    check_settings(&db, &stored.settings, report).await?;
    stored.post_channels = super::schedules::examine(&db, report).await?;
    check_outbox(&db, report).await?;
    if pending.is_empty() {
        super::set_aside::examine(&db, report).await;
    }
    Ok(())
}

fn check_engine(inspection: Inspection, report: &mut Report) {
    match inspection {
        Inspection::Postgres(facts) => check_postgres(&facts, report),
        Inspection::Sqlite { write_error: None } => {
            report.ok("database", "The SQLite file opens and takes writes.");
        }
        Inspection::Sqlite {
            write_error: Some(error),
        } => {
            let finding = format!("The SQLite file takes no writes: {error}");
            let fix =
                "Let this user write to the file and its folder, and check that the disk has room.";
            report.fail("database", finding, fix);
        }
    }
}

fn check_postgres(facts: &PostgresFacts, report: &mut Report) {
    if facts.is_standby {
        let fix = "Point DATABASE_URL at the primary.";
        report.fail("database", "This PostgreSQL is a standby.", fix);
    } else if facts.is_read_only {
        let fix = "Turn default_transaction_read_only off for the role, the database and the \
                   server. A managed service may turn it on when the disk is full.";
        report.fail("database", "This PostgreSQL is read-only.", fix);
    }
    let encoding = &facts.encoding;
    if encoding != "UTF8" {
        let finding = format!("Its encoding is {encoding}, and people's text needs UTF8.");
        let fix = "Dump it, and restore it into one made with \
                   `createdb --encoding UTF8 --template template0`.";
        report.fail("database", finding, fix);
    }
    let all_is_well = "PostgreSQL answers, takes writes and holds UTF8.";
    report.ok_unless_reported("database", all_is_well);
}

fn check_pods(pods: &[LivePod], report: &mut Report) {
    if pods.is_empty() {
        let fix = "Start one with `tilbot serve`.";
        report.warn("pods", "No pod is running.", fix);
    } else {
        report.ok("pods", format!("Running in: {}.", regions(pods)));
    }
}

async fn check_settings(db: &Db, loaded: &Settings, report: &mut Report) -> Result<()> {
    for (name, value) in settings::stored_texts(db).await? {
        if let Ok(key) = name.parse()
            && let Err(error) = Settings::default().set(key, &value)
        {
            let finding = format!("The stored {name} is ignored: {error}");
            let fix = format!("Run `tilbot settings set {name} VALUE`.");
            report.fail("settings", finding, fix);
        }
    }
    if loaded.tech_channels.is_empty() {
        warn_of_missing_channel("tech-channels", report);
    }
    if loaded.digest_channel.is_none() {
        warn_of_missing_channel("digest-channel", report);
    }
    let all_is_well = format!("Time zone {}, language {}.", loaded.zone, loaded.locale);
    report.ok_unless_reported("settings", all_is_well);
    Ok(())
}

fn warn_of_missing_channel(setting: &str, report: &mut Report) {
    let finding = format!("{setting} is not set, so there is no digest.");
    let fix =
        format!("Choose it in the Admin tab, or run `tilbot settings set {setting} CHANNEL_ID`.");
    report.warn("settings", finding, fix);
}

async fn check_outbox(db: &Db, report: &mut Report) -> Result<()> {
    let backlog = outbox::review::backlog(db).await?;
    if backlog.parked == 0 {
        let finding = format!("{} waiting, none parked.", backlog.waiting);
        report.ok("outbox", finding);
    } else {
        let finding = format!("{} parked, and not being sent.", backlog.parked);
        let fix =
            "`tilbot outbox list` gives the reasons. Mend them, then run `tilbot outbox retry ID`.";
        report.fail("outbox", finding, fix);
    }
    Ok(())
}

pub(super) fn regions<'a>(pods: impl IntoIterator<Item = &'a LivePod>) -> String {
    let regions: Vec<&str> = pods.into_iter().map(|pod| pod.region.as_str()).collect();
    regions.join(", ")
}
