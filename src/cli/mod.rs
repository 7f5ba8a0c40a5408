//! The command line: arguments and output, and no logic.

mod audit;
mod days_off;
#[cfg(feature = "sim")]
mod demo;
mod digest;
mod doctor;
mod drop;
mod index;
mod manifest;
mod model;
mod notes;
mod outbox;
mod output;
mod recover;
mod report;
mod schedule;
mod search;
mod serve;
mod settings;
mod terms;

use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};
use output::Output;

use crate::{
    app,
    config::{Config, Purpose},
    error::{Error, Result},
    ids::UserId,
    scheduler, telemetry,
    workspace::{Ctx, audit::Actor},
};

/// A Slack bot for sharing what you learned today.
///
/// Connections and secrets come from the environment or from .env. Commands work on the database,
/// whether or not a pod is running.
#[derive(Parser)]
#[command(name = "tilbot", version)]
struct Cli {
    /// Print JSON alone
    #[arg(long, global = true)]
    json: bool,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Apply migrations, then serve
    Serve,
    /// Try the bot in a browser, with a sample workspace and no Slack account
    #[cfg(feature = "sim")]
    Demo(demo::Args),
    /// Apply migrations
    Migrate,
    /// Check the tokens, scopes, channels, database, Redis, clocks and settings, and say how to fix
    /// what is wrong
    Doctor,
    /// After restoring a backup, and before any pod starts: make sure that nothing is sent or given
    /// out twice
    Recover,
    /// Read a folder of Markdown notes in
    Import(notes::ImportArgs),
    /// Write notes out as Markdown files
    Export(notes::ExportArgs),
    /// Erase everything that the bot holds on a person
    Erase(notes::EraseArgs),
    /// Search what a member may see
    Search(search::Args),
    /// Bring the search index and, with a model, every vector up to date, and wait for that
    Index,
    /// Download the model that lets search go by meaning
    #[command(subcommand)]
    Model(model::Command),
    /// Show or replace the company's own search terms
    #[command(subcommand)]
    Terms(terms::Command),
    /// Print the Slack app's manifest
    Manifest(manifest::Args),
    /// Show or change what admins choose
    #[command(subcommand)]
    Settings(settings::Command),
    /// Schedule posts, and pause, retime or run any schedule
    #[command(subcommand)]
    Schedule(schedule::Command),
    /// Keep the list of days that schedules can skip or move from
    #[command(subcommand)]
    DaysOff(days_off::Command),
    /// See, retry or cancel messages that have not arrived
    #[command(subcommand)]
    Outbox(outbox::Command),
    /// Preview the weekly digest, read past ones, or remove a post
    #[command(subcommand)]
    Digest(digest::Command),
    /// Show participation by month and channel, beside the period before
    Report(report::Args),
    /// Give out coupons, first come, first served
    #[command(subcommand)]
    Drop(drop::Command),
    /// Show the trail of admin changes, exports and looks at codes
    Audit(audit::Args),
    /// Print completions for a shell
    Completions { shell: clap_complete::Shell },
}

pub fn main() -> ExitCode {
    let cli = Cli::parse();
    let outcome = cli.command.prepare().and_then(|()| {
        let runtime = tokio::runtime::Runtime::new()?;
        runtime.block_on(run(cli.command, Output { json: cli.json }))
    });
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) if is_broken_pipe(&error) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

/// The reader of the output has had enough, as `head` does.
fn is_broken_pipe(error: &Error) -> bool {
    let cause = error.cause::<std::io::Error>();
    cause.is_some_and(|cause| cause.kind() == std::io::ErrorKind::BrokenPipe)
}

async fn run(command: Command, out: Output) -> Result<()> {
    match command {
        Command::Serve => serve::run().await,
        #[cfg(feature = "sim")]
        Command::Demo(args) => demo::run(args, out).await,
        Command::Import(args) => notes::import(args, out).await,
        Command::Export(args) => notes::export(args, out).await,
        Command::Erase(args) => notes::erase(args, out).await,
        Command::Search(args) => search::run(args, out).await,
        Command::Index => index::run(out).await,
        Command::Model(command) => model::run(command, out).await,
        Command::Terms(command) => terms::run(command, out).await,
        Command::Migrate => open()
            .await
            .and_then(|_| out.done("The database is up to date.")),
        Command::Recover => recover::run(out).await,
        Command::Doctor => doctor::run(out).await,
        Command::Manifest(args) => manifest::run(args, out),
        Command::Settings(command) => settings::run(command, out).await,
        Command::Schedule(command) => schedule::run(command, out).await,
        Command::DaysOff(command) => days_off::run(command, out).await,
        Command::Outbox(command) => outbox::run(command, out).await,
        Command::Digest(command) => digest::run(command, out).await,
        Command::Report(args) => report::run(args, out).await,
        Command::Drop(command) => drop::run(command, out).await,
        Command::Audit(args) => audit::run(args, out).await,
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "tilbot", &mut script);
            out.bytes(&script)
        }
    }
}

impl Command {
    /// The demo reads no `.env`, which may name a real database or token.
    fn prepare(&self) -> Result<()> {
        match self {
            #[cfg(feature = "sim")]
            Self::Demo(_) => Ok(()),
            _ => read_env_file(),
        }
    }
}

/// Call it before any thread starts, since it sets environment variables.
fn read_env_file() -> Result<()> {
    match dotenvy::from_path(".env") {
        // Its message would quote the line, and so perhaps a secret.
        Err(dotenvy::Error::LineParse(..)) => Err(Error::fault(
            "a line of .env is not NAME=value; quote values that contain spaces",
        )),
        Err(error) if !error.not_found() => Err(Error::fault(format!("cannot read .env: {error}"))),
        _ => Ok(()),
    }
}

/// The database, migrated and with the built-in schedules in it, unless the token is another
/// workspace's.
async fn open() -> Result<Ctx> {
    let config = Config::from_env(Purpose::Command)?;
    telemetry::start_logs(&config.region, "error");
    let ctx = Ctx::open(config).await?;
    ctx.identity.check_token(&ctx.slack).await?;
    // So that the built-in schedules are there before any pod has run.
    let schedules = app::registry_for_command().schedules;
    scheduler::ensure_schedules(&ctx, &schedules).await?;
    Ok(ctx)
}

fn actor() -> Actor {
    Actor::CommandLine(std::env::var("USER").unwrap_or_else(|_| "unknown".into()))
}

fn member_id(text: &str) -> Result<UserId, &'static str> {
    let ids = crate::config::parse_ids(text, "UW")
        .ok()
        .and_then(|ids| <[_; 1]>::try_from(ids).ok());
    ids.map(|[id]| id)
        .ok_or("expected a member id such as U012AB3CD")
}
