use super::{Output, open};
use crate::{clock::rfc3339, error::Result, workspace::audit};

#[derive(clap::Args)]
pub struct Args {
    /// How many of the newest entries to show
    #[arg(long, default_value_t = 50)]
    limit: u32,
}

pub async fn run(args: Args, out: Output) -> Result<()> {
    let ctx = open().await?;
    let entries = audit::latest(&ctx.db, args.limit.into()).await?;
    let zone = &ctx.settings().zone;
    let rows = entries.iter().map(|entry| {
        [
            rfc3339(entry.at, zone),
            entry.actor.clone(),
            entry.action.clone(),
            entry.detail.clone(),
        ]
    });
    out.table(&entries, ["WHEN", "WHO", "ACTION", "DETAIL"], rows)
}
