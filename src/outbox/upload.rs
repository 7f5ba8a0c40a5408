//! Sending a file. Files carry no metadata, so the staged file's id is stored first and serves as
//! the key.

use std::time::{Duration, Instant};

use super::{
    claim::SEND_DEADLINE,
    deliver::{before, channel_of},
    message::Upload,
    outcome::Outcome,
    reconcile,
    store::claiming::{self, Row},
};
use crate::{
    db::Write,
    error::{Error, Result},
    ids::{FileId, Ts},
    slack::SlackError,
    workspace::Ctx,
};

/// A third of the lease, so that one renewal may fail.
const RENEW_EVERY: Duration = Duration::from_secs(claiming::LEASE.num_seconds().unsigned_abs() / 3);

pub(super) async fn send(
    ctx: &Ctx,
    row: &Row,
    thread: Option<Ts>,
    upload: Upload,
) -> Result<Outcome> {
    let channel = channel_of(ctx, row).await?;
    let Some(file) = staged_file(ctx, row, &upload).await? else {
        return Ok(Outcome::TargetGone);
    };
    let deadline = Instant::now() + SEND_DEADLINE;
    renew(ctx, claiming::remember_staged_file(row, &file, &channel)).await?;
    let share = ctx.slack.share_file(
        &file,
        &upload.name,
        &channel,
        thread.clone(),
        upload.comment,
    );
    match before(deadline, share).await {
        Ok(()) => Ok(Outcome::Done(None)),
        Err(error) if row.file.is_some() && error.is_any(&["file_not_found"]) => {
            after_file_not_found(ctx, row, thread).await
        }
        Err(error) => Err(error.into()),
    }
}

/// Slack no longer knows the file that an earlier attempt staged. Either it has lapsed, or that
/// attempt has shared it since the message was last reconciled.
async fn after_file_not_found(ctx: &Ctx, row: &Row, thread: Option<Ts>) -> Result<Outcome> {
    let found = reconcile::find_in_slack(ctx, row, thread).await?;
    if matches!(found, Outcome::Sent { .. }) {
        return Ok(found);
    }
    renew(ctx, claiming::forget_staged_file(row)).await?;
    Err(SlackError::Unavailable("the staged file has lapsed".into()).into())
}

/// The file to share, or `None` if the file to copy has been deleted.
async fn staged_file(ctx: &Ctx, row: &Row, upload: &Upload) -> Result<Option<FileId>> {
    // Slack shares a staged file only once, so reusing the id of an earlier attempt cannot make a
    // second copy.
    if row.file.is_some() {
        return Ok(row.file.clone());
    }
    tokio::select! {
        staged = stage(ctx, row, upload) => staged,
        lost = keep_lease(ctx, row) => Err(lost),
    }
}

async fn stage(ctx: &Ctx, row: &Row, upload: &Upload) -> Result<Option<FileId>> {
    let bytes = match &upload.source {
        None => claiming::attachment(&ctx.db, row).await?,
        Some(source) => match ctx.slack.file(source).await {
            Err(error) if error.is_any(&["file_not_found", "file_deleted"]) => return Ok(None),
            file => ctx.slack.download(&file?).await?,
        },
    };
    Ok(Some(ctx.slack.stage_upload(&upload.name, bytes).await?))
}

/// Moving a large file can take longer than a lease. Returns only when the lease is lost.
async fn keep_lease(ctx: &Ctx, row: &Row) -> Error {
    loop {
        tokio::time::sleep(RENEW_EVERY).await;
        if let Err(error) = renew(ctx, claiming::renew(row)).await {
            return error;
        }
    }
}

async fn renew(ctx: &Ctx, renewal: Write) -> Result<()> {
    if ctx.db.execute("renew an upload's lease", renewal).await? == 0 {
        return Err(Error::fault("another pod took over the upload"));
    }
    Ok(())
}
