//! `import`, `export` and `erase`.

use std::path::PathBuf;

use indicatif::{ProgressBar, ProgressStyle};
use serde_json::json;

use super::{Output, actor, member_id, open};
use crate::{
    app,
    error::{Error, Result},
    features::{
        privacy::Erasure,
        transfer::{export, folder::Folder, import::Import},
    },
    ids::UserId,
    workspace::{Role, people},
};

#[derive(clap::Args)]
pub struct ImportArgs {
    /// A folder of Markdown files, at any depth
    dir: PathBuf,
    /// The member whose private notes they become
    #[arg(long, value_parser = member_id)]
    user: UserId,
}

#[derive(clap::Args)]
pub struct ExportArgs {
    /// A new or empty folder
    dir: PathBuf,
    /// Only this member's notes; without it, everyone's, in a folder each
    #[arg(long, value_parser = member_id)]
    user: Option<UserId>,
}

#[derive(clap::Args)]
pub struct EraseArgs {
    #[arg(long, value_parser = member_id)]
    user: UserId,
    /// Confirm, since it cannot be undone
    #[arg(long, required = true)]
    yes: bool,
}

/// Files that cannot be read are named, and the rest go in. It fails only when none could be read.
pub async fn import(args: ImportArgs, out: Output) -> Result<()> {
    let folder = Folder::open(&args.dir)?;
    let ctx = open().await?;
    let known = people::known(&ctx, std::slice::from_ref(&args.user))
        .await?
        .remove(&args.user);
    let owner = known.unwrap_or_else(|| people::stand_in(&ctx, &args.user, Role::Member));
    let style = ProgressStyle::with_template("{wide_bar} {pos}/{len}, {eta} left")?;
    let bar = ProgressBar::new(folder.count() as u64).with_style(style);
    let mut import = Import::new(&ctx, &owner, folder.notes(owner.zone.clone()));
    let audit_line = actor().did("notes import", &args.user.0);
    ctx.db.execute("record an import", audit_line).await?;
    while import.step().await? {
        bar.set_position(import.tally.seen() as u64);
    }
    bar.finish_and_clear();

    let tally = import.tally;
    for (path, problem) in &tally.unreadable {
        out.warn(&format!("{path}: {problem}"));
    }
    if tally.added + tally.already_there == 0 {
        return Err(Error::fault(format!(
            "there is no readable Markdown note in {}",
            args.dir.display()
        )));
    }
    let unreadable: Vec<_> = tally
        .unreadable
        .iter()
        .map(|(path, problem)| json!({ "path": path, "reason": problem.to_string() }))
        .collect();
    let text = format!(
        "{} added, {} already there, {} could not be read.",
        tally.added,
        tally.already_there,
        unreadable.len()
    );
    let report = json!({
        "added": tally.added,
        "already_there": tally.already_there,
        "unreadable": unreadable,
    });
    out.either(&report, &text)
}

pub async fn export(args: ExportArgs, out: Output) -> Result<()> {
    let written =
        export::to_folder(&open().await?, &actor(), &args.dir, args.user.as_ref()).await?;
    out.either(
        &json!({ "exported": written }),
        &format!("{written} notes written to {}.", args.dir.display()),
    )
}

pub async fn erase(args: EraseArgs, out: Output) -> Result<()> {
    let ctx = open().await?;
    let erasure = Erasure::new(&app::registry_for_command());
    erasure.erase(&ctx, &actor(), &args.user).await?;
    out.done(&format!("Everything on {} has been erased.", args.user))
}
