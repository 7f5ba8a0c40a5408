use serde_json::json;

use super::{Output, open, search::with_progress};
use crate::{error::Result, features::search::Search};

pub async fn run(out: Output) -> Result<()> {
    let ctx = open().await?;
    let search = Search::for_command();
    let documents = with_progress(&search, search.catch_up(&ctx)).await?;
    out.either(
        &json!({ "documents": documents }),
        &format!("The search index is up to date. Documents: {documents}"),
    )
}
