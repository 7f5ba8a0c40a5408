//! `tilbot outbox`: messages that have not arrived.

use super::{Output, actor, open, schedule::naming_the_option};
use crate::{
    clock::rfc3339,
    error::Result,
    features::schedules::{edits::field, messages},
    outbox::{MessageId, review},
    workspace::{Ctx, channels},
};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Show parked and waiting messages, without their text
    List {
        /// Also those that were sent, expired or taken back
        #[arg(long)]
        all: bool,
        #[arg(long, value_name = "N", default_value_t = 100, value_parser = 1..=100_000)]
        limit: i64,
    },
    /// Send a parked message after all, however late
    Retry {
        id: MessageId,
        /// Send a channel's message to this channel instead
        #[arg(long, value_name = "ID")]
        channel: Option<String>,
    },
    /// Give up on a parked or queued message
    Cancel { id: MessageId },
}

pub async fn run(command: Command, out: Output) -> Result<()> {
    let ctx = open().await?;
    match command {
        Command::List { all, limit } => list(&ctx, all, limit, out).await,
        Command::Retry { id, channel } => {
            retry(&ctx, id, channel.as_deref())
                .await
                .map_err(naming_the_option)?;
            out.done(&format!("Message {id} is queued again."))
        }
        Command::Cancel { id } => {
            review::cancel(&ctx, &actor(), id).await?;
            out.done(&format!("Message {id} is cancelled."))
        }
    }
}

async fn list(ctx: &Ctx, all: bool, limit: i64, out: Output) -> Result<()> {
    let entries = review::list(&ctx.db, all, limit).await?;
    let settings = ctx.settings();
    let rows = entries.iter().map(|entry| {
        [
            entry.id.to_string(),
            entry.state.to_string(),
            entry.conversation.to_string(),
            rfc3339(entry.created_at, &settings.zone),
            entry.key.to_string(),
            entry.error.clone().unwrap_or_default(),
        ]
    });
    out.table(
        &entries,
        ["ID", "STATE", "TO", "QUEUED", "CAUSE", "ERROR"],
        rows,
    )
}

async fn retry(ctx: &Ctx, id: MessageId, channel: Option<&str>) -> Result<()> {
    let elsewhere = channel
        .map(channels::parse_id)
        .transpose()
        .map_err(|error| error.in_field(field::CHANNEL))?;
    messages::retry(ctx, &actor(), id, elsewhere.as_ref()).await
}
