use std::{io::Read, path::PathBuf};

use serde_json::json;

use super::{Output, actor, open};
use crate::{
    error::{Error, Result},
    features::search::terms,
    text_file,
};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Print the company's own terms
    Show,
    /// Replace them with a file's: one group on each line, such as `Moneta, 모네타, 정산 서버`
    Set {
        /// A text file, or - for standard input
        file: PathBuf,
    },
}

pub async fn run(command: Command, out: Output) -> Result<()> {
    let ctx = open().await?;
    match command {
        Command::Show => {
            let lines = terms::read(&ctx.db).await?;
            out.either(&json!({ "terms": lines }), &lines)
        }
        Command::Set { file } => {
            let groups = terms::replace(&ctx, &actor(), &read(file)?).await?;
            out.done(&format!("Saved. Groups of terms: {groups}"))
        }
    }
}

fn read(file: PathBuf) -> Result<String> {
    let unreadable = |why: String| Error::fault(format!("cannot read {}: {why}", file.display()));
    let mut bytes = Vec::new();
    if file.as_os_str() == "-" {
        std::io::stdin().read_to_end(&mut bytes)?;
    } else {
        bytes = std::fs::read(&file).map_err(|error| unreadable(error.to_string()))?;
    }
    let text = text_file::decode(&bytes).map_err(|_| unreadable("it is not text".into()))?;
    Ok(text_file::normalize(&text))
}
