use super::{Output, actor, open};
use crate::{
    clock::rfc3339,
    error::Result,
    features::{
        digest::{self, DigestId, Edition},
        posts::removal,
    },
};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Print as Markdown what the digest would be now; without SLACK_BOT_TOKEN, from what is stored
    Preview,
    /// List past digests, newest first
    List {
        #[arg(long, default_value_t = 20)]
        limit: u32,
    },
    /// Print a past digest as Markdown
    Show {
        /// From `digest list` [default: the latest]
        id: Option<DigestId>,
    },
    /// Take a post out of search, the digests and the bot's own posts, for good
    Remove {
        /// From "Copy link" in the message's menu
        link: String,
    },
}

pub async fn run(command: Command, out: Output) -> Result<()> {
    let ctx = open().await?;
    let settings = ctx.settings();
    match command {
        Command::Preview => {
            let preview = digest::preview(&ctx).await?;
            if settings.digest_channel.is_none() {
                eprintln!(
                    "warning: no digest is posted until you run `tilbot settings set digest-channel ID`"
                );
            }
            for (channel, reason) in &preview.unread_channels {
                eprintln!("warning: {channel} is left out: {reason}");
            }
            if preview.edition.posts.is_empty() {
                return out.either(
                    &preview,
                    "Nothing has been shared since the last digest, so none would be posted.",
                );
            }
            out.either(&preview, &preview.edition.to_markdown(&settings))
        }
        Command::List { limit } => {
            let digests = digest::list(&ctx.db, None, limit.into()).await?;
            let zone = &settings.zone;
            let rows = digests.iter().map(|digest| {
                let delivered = if digest.delivered { "yes" } else { "no" };
                [
                    digest.id.to_string(),
                    rfc3339(digest.starts_at, zone),
                    rfc3339(digest.ends_at, zone),
                    digest.posts.to_string(),
                    delivered.into(),
                ]
            });
            out.table(&digests, ["ID", "FROM", "TO", "POSTS", "DELIVERED"], rows)
        }
        Command::Show { id } => {
            let found = digest::find(&ctx.db, id).await?;
            let audit_line = actor().did("digest export", found.id.to_string());
            ctx.db.execute("audit an export", audit_line).await?;
            let edition = Edition::of(&ctx, &found).await?;
            out.either(&edition, &edition.to_markdown(&settings))
        }
        Command::Remove { link } => {
            removal::remove(&ctx, &actor(), &removal::place_of(&link)?).await?;
            out.done("The post has been removed.")
        }
    }
}
