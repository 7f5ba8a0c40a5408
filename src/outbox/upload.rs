//! Sending a file. Files carry no metadata, so the staged file's id is stored first and serves as
//! the key.

use std::time::Instant;

use chrono::TimeDelta;

use super::{
    claim::{Row, SEND_DEADLINE, takeover_time},
    deliver::{before, channel_of},
    look,
    outcome::Outcome,
};
use crate::{
    db::Sql,
    error::{Error, Result},
    ids::{FileId, Ts},
    slack::SlackError,
    sql,
    workspace::Ctx,
};

const RENEW_EVERY: TimeDelta = TimeDelta::seconds(5);

pub(super) struct Upload {
    pub name: String,
    pub comment: Option<String>,
    pub source: Option<FileId>,
}

pub(super) async fn send(
    ctx: &Ctx,
    row: &Row,
    thread: Option<Ts>,
    upload: Upload,
) -> Result<Outcome> {
    let channel = channel_of(ctx, row).await?;
    // Slack shares a staged file only once, so reusing the id of an earlier try cannot make a
    // second copy.
    let file = match &row.file {
        Some(file) => file.clone(),
        None => tokio::select! {
            staged = stage(ctx, row, &upload) => match staged? {
                Some(file) => file,
                None => return Ok(Outcome::Moot),
            },
            lost = keep_lease(ctx, row) => return lost,
        },
    };
    let deadline = Instant::now() + SEND_DEADLINE;
    renew(ctx, row, sql!("file = $1, channel = $2", file, channel)).await?;
    match before(
        deadline,
        ctx.slack.share_file(
            &file,
            &upload.name,
            &channel,
            thread.clone(),
            upload.comment,
        ),
    )
    .await
    {
        Err(error) if row.file.is_some() && error.is_any(&["file_not_found"]) => {
            // Slack says the same of a file that an earlier try has shared since the last look.
            if let sent @ Outcome::Sent { .. } = look::resolve(ctx, row, thread).await? {
                return Ok(sent);
            }
            renew(ctx, row, sql!("file = NULL")).await?;
            Err(SlackError::Unavailable("the staged file has lapsed".into()).into())
        }
        shared => Ok(shared.map(|()| Outcome::Done(None))?),
    }
}

/// `None` when the file to copy has been deleted.
async fn stage(ctx: &Ctx, row: &Row, upload: &Upload) -> Result<Option<FileId>> {
    let bytes = match &upload.source {
        None => {
            ctx.db
                .value(sql!("SELECT attachment FROM outbox WHERE id = $1", row.id))
                .await?
        }
        Some(source) => match ctx.slack.file(source).await {
            Err(error) if error.is_any(&["file_not_found", "file_deleted"]) => return Ok(None),
            file => ctx.slack.download(&file?).await?,
        },
    };
    Ok(Some(ctx.slack.stage_upload(&upload.name, bytes).await?))
}

/// Moving a large file can take longer than a lease. Returns only when the lease is lost.
async fn keep_lease(ctx: &Ctx, row: &Row) -> Result<Outcome> {
    loop {
        tokio::time::sleep(RENEW_EVERY.to_std()?).await;
        renew(ctx, row, sql!("error = NULL")).await?;
    }
}

async fn renew(ctx: &Ctx, row: &Row, also: Sql) -> Result<()> {
    let renewed = sql!(
        "UPDATE outbox SET due_at = $1, $2 WHERE $3",
        takeover_time(),
        also,
        row.unchanged()
    );
    if ctx.db.run(renewed).await? == 0 {
        Err(Error::fault("another pod took over the upload"))
    } else {
        Ok(())
    }
}
