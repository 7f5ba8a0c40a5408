use std::convert::Infallible;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use serde_json::json;

use super::{
    Output, open,
    search::{REDRAW_EVERY, with_progress},
};
use crate::{
    error::Result,
    features::search::{Search, progress},
    workspace::Ctx,
};

pub async fn run(out: Output) -> Result<()> {
    let ctx = open().await?;
    let search = Search::for_command();
    let documents = with_progress(&search, search.catch_up(&ctx)).await?;
    let mut summary = json!({ "documents": documents });
    let mut line = format!("The search index is up to date. Documents: {documents}");
    if ctx.config.model_dir.is_some() {
        tokio::select! {
            done = search.embed_all(&ctx) => done?,
            Err(error) = show_embedding(&ctx) => return Err(error),
        }
        let embedded = progress(&ctx.db).await?.embedded;
        summary["embedded"] = embedded.into();
        line = format!("{line}. Embedded texts: {embedded}");
    }
    out.either(&summary, &line)
}

/// Shows on a terminal how many texts have their vectors, for as long as it is polled.
async fn show_embedding(ctx: &Ctx) -> Result<Infallible> {
    let style = ProgressStyle::with_template("Embedding {wide_bar} {pos} of {len}")?;
    let bar = ProgressBar::no_length()
        .with_style(style)
        .with_finish(ProgressFinish::AndClear);
    loop {
        tokio::time::sleep(REDRAW_EVERY).await;
        if !bar.is_hidden() {
            let progress = progress(&ctx.db).await?;
            bar.set_length(progress.total);
            bar.set_position(progress.embedded);
        }
    }
}
