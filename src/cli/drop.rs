//! `tilbot drop`

use std::{io::Read, path::PathBuf};

use chrono::NaiveDate;

use super::{Output, actor, member_id, open};
use crate::{
    clock::{Time, rfc3339},
    error::{Error, Result},
    features::drops::{
        CouponDrop, DropId, Period, announcement, audience,
        code_list::{self, Code},
        codes, engine,
        export::{self, List, NamedWinner},
        manage::{self, Change, Plan},
        store,
    },
    ids::UserId,
    workspace::{Ctx, channels},
};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Create a drop; with a channel it is claimed in Slack, without one over the API
    #[command(mut_arg("title", |title| title.required(true)))]
    #[command(mut_arg("quantity", |quantity| quantity.required_unless_present("codes")))]
    Create(Details),
    /// Show the newest drops
    List {
        #[arg(long, default_value_t = 50)]
        limit: u32,
    },
    /// Show the announcement as it would read now
    Preview { id: DropId },
    /// Change a drop before it opens
    Edit {
        id: DropId,
        #[command(flatten)]
        details: Details,
        /// Drop the audience
        #[arg(long, conflicts_with = "shared_from")]
        everyone: bool,
    },
    /// Show who may claim, or amend that before the opening
    Audience {
        id: DropId,
        #[arg(long, value_name = "USER", value_delimiter = ',', value_parser = member_id)]
        add: Vec<UserId>,
        #[arg(long, value_name = "USER", value_delimiter = ',', value_parser = member_id)]
        remove: Vec<UserId>,
    },
    /// Call a drop off before it opens
    Cancel { id: DropId },
    /// Move the closing time back
    Extend {
        id: DropId,
        /// A time, or "never"
        #[arg(long, value_name = "TIME")]
        closes_at: String,
    },
    /// Add coupons
    TopUp {
        id: DropId,
        /// The new total
        #[arg(long, value_name = "QUANTITY")]
        to: i64,
        #[command(flatten)]
        list: CodeList,
    },
    /// Close a drop for good
    Close { id: DropId },
    /// Go on with a drop that a failover paused; a code whose win was lost is given out again
    Resume { id: DropId },
    /// Give up the codes of a drop that a failover paused, so that none is given out twice
    Withhold { id: DropId },
    /// Open a drop again, with new codes, after its codes were withheld
    Reopen {
        id: DropId,
        /// How many coupons are still to be given out
        #[arg(long, value_name = "QUANTITY")]
        left: i64,
        /// A time, or "never" [default: as it was]
        #[arg(long, value_name = "TIME")]
        closes_at: Option<String>,
        #[command(flatten)]
        list: CodeList,
    },
    /// Show who won which code
    Winners(Listing),
    /// Take back the codes that nobody won; the drop can then no longer be extended or topped up
    Unclaimed(Listing),
    /// Show the codes that may have been given out in the time that a failover or a restore lost
    Withheld(Listing),
}

#[derive(clap::Args)]
pub struct Details {
    #[arg(long)]
    title: Option<String>,
    /// [default: as many as --codes has]
    #[arg(long)]
    quantity: Option<i64>,
    /// Such as "2027-01-08 12:00", in the workspace's zone unless it has an offset [default: at
    /// once]
    #[arg(long, value_name = "TIME")]
    opens_at: Option<String>,
    /// A time, or "never" [default: never]
    #[arg(long, value_name = "TIME")]
    closes_at: Option<String>,
    #[arg(long, value_name = "ID")]
    channel: Option<String>,
    /// Only for those who shared from this day, such as 2027-01-01
    #[arg(long, value_name = "DATE", requires = "shared_to")]
    shared_from: Option<NaiveDate>,
    /// Up to and including this day
    #[arg(long, value_name = "DATE", requires = "shared_from")]
    shared_to: Option<NaiveDate>,
    #[command(flatten)]
    list: CodeList,
}

#[derive(clap::Args)]
pub struct CodeList {
    /// Your own codes, as CSV or one a line [default: generated]
    #[arg(long, value_name = "FILE")]
    codes: Option<PathBuf>,
    /// The heading or number of the column with the codes, if that is not clear
    #[arg(long, requires = "codes")]
    column: Option<String>,
}

#[derive(clap::Args)]
pub struct Listing {
    id: DropId,
    /// Print CSV for a spreadsheet
    #[arg(long, conflicts_with = "json")]
    csv: bool,
}

pub async fn run(command: Command, out: Output) -> Result<()> {
    let ctx = &open().await?;
    match command {
        Command::Create(details) => {
            let plan = details.applied_to(ctx, Plan::default())?;
            let drop = manage::create(ctx, &actor(), DropId::random(), &plan).await?;
            show_one(ctx, out, &drop)
        }
        Command::List { limit } => {
            let drops = store::list(&ctx.db, None, limit.into()).await?;
            let summaries: Vec<_> = drops.iter().map(CouponDrop::summary).collect();
            show(ctx, out, &summaries, &drops)
        }
        Command::Preview { id } => {
            let drop = store::get(&ctx.db, id).await?;
            let settings = ctx.settings();
            let text = announcement::lines(&settings, &drop).join("\n");
            out.either(&announcement::content(&settings, &drop), &text)
        }
        Command::Audience { id, add, remove } => {
            if !add.is_empty() || !remove.is_empty() {
                audience::amend(ctx, &actor(), id, &add, &remove).await?;
            }
            let drop = store::get(&ctx.db, id).await?;
            let people = audience::of(ctx, &drop).await?;
            out.table(&people, ["USER"], people.iter().map(|id| [id.to_string()]))
        }
        Command::Winners(listing) => listing.print(ctx, out, List::Winners).await,
        Command::Unclaimed(listing) => listing.print(ctx, out, List::Unclaimed).await,
        Command::Withheld(listing) => listing.print(ctx, out, List::Withheld).await,
        Command::Edit {
            id,
            details,
            everyone,
        } => {
            let mut plan = Plan::of(&store::get(&ctx.db, id).await?);
            if everyone {
                plan.period = None;
            }
            let plan = details.applied_to(ctx, plan)?;
            apply(ctx, out, id, Change::Edit(plan)).await
        }
        Command::Cancel { id } => apply(ctx, out, id, Change::Cancel).await,
        Command::Extend { id, closes_at } => {
            let closes_at = closing(ctx, Some(closes_at), None)?;
            apply(ctx, out, id, Change::Extend(closes_at)).await
        }
        Command::TopUp { id, to, list } => {
            let change = Change::TopUp {
                quantity: to,
                codes: list.read()?,
            };
            apply(ctx, out, id, change).await
        }
        Command::Close { id } => apply(ctx, out, id, Change::Close).await,
        Command::Resume { id } => apply(ctx, out, id, Change::Resume).await,
        Command::Withhold { id } => apply(ctx, out, id, Change::Withhold).await,
        Command::Reopen {
            id,
            left,
            closes_at,
            list,
        } => {
            let drop = store::get(&ctx.db, id).await?;
            let change = Change::Reopen {
                left,
                closes_at: closing(ctx, closes_at, drop.closes_at)?,
                codes: list.read()?,
            };
            apply(ctx, out, id, change).await
        }
    }
}

/// Returns once no pod gives the old answers any more.
async fn apply(ctx: &Ctx, out: Output, id: DropId, change: Change) -> Result<()> {
    let drop = manage::change(ctx, &actor(), id, &change).await?;
    engine::until_pods_follow().await;
    show_one(ctx, out, &drop)
}

fn show_one(ctx: &Ctx, out: Output, drop: &CouponDrop) -> Result<()> {
    show(ctx, out, &drop.summary(), std::slice::from_ref(drop))
}

/// Prints `data` for `--json`, and otherwise a table of `drops`.
fn show(ctx: &Ctx, out: Output, data: &impl serde::Serialize, drops: &[CouponDrop]) -> Result<()> {
    let time = |time| rfc3339(time, &ctx.settings().zone);
    let row = |drop: &CouponDrop| {
        [
            drop.id.to_string(),
            drop.title.clone(),
            drop.phase().to_string(),
            format!("{} of {}", drop.issued, drop.quantity),
            drop.door().to_string(),
            time(drop.opens_at),
            drop.closes_at.map_or_else(|| "never".into(), time),
        ]
    };
    out.table(
        data,
        [
            "ID", "TITLE", "STATUS", "ISSUED", "WHERE", "OPENS", "CLOSES",
        ],
        drops.iter().map(row),
    )
}

fn closing(ctx: &Ctx, given: Option<String>, otherwise: Option<Time>) -> Result<Option<Time>> {
    match given.as_deref() {
        None => Ok(otherwise),
        Some("never") => Ok(None),
        Some(time) => Ok(Some(ctx.settings().zone.parse_time(time)?)),
    }
}

impl Details {
    /// `plan`, with what was given in place of its own.
    fn applied_to(self, ctx: &Ctx, plan: Plan) -> Result<Plan> {
        let codes = self.list.read()?;
        let opens_at = self
            .opens_at
            .map(|time| ctx.settings().zone.parse_time(&time))
            .transpose()?;
        Ok(Plan {
            title: self.title.unwrap_or(plan.title),
            quantity: self
                .quantity
                .or(codes.as_ref().map(|codes| codes.len() as i64))
                .unwrap_or(plan.quantity),
            opens_at: opens_at.or(plan.opens_at),
            closes_at: closing(ctx, self.closes_at, plan.closes_at)?,
            channel: self
                .channel
                .as_deref()
                .map(channels::parse_id)
                .transpose()?
                .or(plan.channel),
            period: self
                .shared_from
                .zip(self.shared_to)
                .map(|(from, to)| Period { from, to })
                .or(plan.period),
            codes,
        })
    }
}

impl CodeList {
    fn read(&self) -> Result<Option<Vec<Code>>> {
        let Some(path) = &self.codes else {
            return Ok(None);
        };
        let mut bytes = Vec::new();
        std::fs::File::open(path)
            .and_then(|file| {
                file.take(code_list::MAX_BYTES as u64 + 1)
                    .read_to_end(&mut bytes)
            })
            .map_err(|error| Error::fault(format!("cannot read {}: {error}", path.display())))?;
        codes::from_file(&bytes, self.column.as_deref()).map(Some)
    }
}

impl Listing {
    async fn print(self, ctx: &Ctx, out: Output, list: List) -> Result<()> {
        let drop = export::permit(ctx, &actor(), self.id, list).await?;
        match list {
            _ if self.csv => out.bytes(&export::csv(ctx, &drop, list).await?),
            List::Winners => {
                let winners = export::winners(ctx, &drop).await?;
                let zone = &ctx.settings().zone;
                let header = NamedWinner::COLUMNS.map(str::to_uppercase);
                out.table(
                    &winners,
                    header.each_ref().map(String::as_str),
                    winners.iter().map(|row| row.cells(zone)),
                )
            }
            List::Unclaimed | List::Withheld => {
                let codes = export::codes(ctx, &drop, list).await?;
                out.table(&codes, ["CODE"], codes.iter().map(|code| [code.clone()]))
            }
        }
    }
}
