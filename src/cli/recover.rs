use super::{Output, actor, open};
use crate::{app, clock::rfc3339, error::Result};

pub async fn run(out: Output) -> Result<()> {
    let ctx = open().await?;
    let done = app::recover(&ctx, &actor()).await?;
    let mut lines = vec![
        format!(
            "Waiting messages, sent only if Slack lacks them: {}",
            done.messages_in_doubt
        ),
        format!(
            "Files parked, since Slack may have them (`tilbot outbox list`): {}",
            done.files_parked
        ),
        format!(
            "Drops closed until reviewed (`tilbot drop list`): {}",
            done.drops_to_review.len()
        ),
    ];
    let zone = &ctx.settings().zone;
    lines.extend(
        done.forgotten_digest
            .map(|time| format!("The next digest starts at {}.", rfc3339(time, zone))),
    );
    lines.push("It is safe to start the pods.".into());
    out.either(&done, &lines.join("\n"))
}
