use std::path::PathBuf;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use serde_json::json;

use super::Output;
use crate::{
    error::Result,
    search::meaning::{self, Fetched, MODEL_NAME, Progress},
};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Download the model and check it, unless it is already there. HF_ENDPOINT names a mirror
    Fetch {
        /// The folder to set TILBOT_MODEL_DIR to
        dir: PathBuf,
    },
}

pub async fn run(command: Command, out: Output) -> Result<()> {
    let Command::Fetch { dir } = command;
    let style = ProgressStyle::with_template("Downloading {wide_bar} {bytes} of {total_bytes}")?;
    let bar = ProgressBar::no_length()
        .with_style(style)
        .with_finish(ProgressFinish::AndClear);
    let show = move |Progress { done, total }| {
        bar.set_length(total);
        bar.set_position(done);
    };
    let fetched = meaning::fetch(&dir, show).await?;

    let dir = std::path::absolute(dir)?.display().to_string();
    let outcome = match fetched {
        Fetched::Downloaded => "Downloaded the model",
        Fetched::AlreadyThere => "The model is already there",
    };
    let downloaded = fetched == Fetched::Downloaded;
    out.either(
        &json!({ "model": MODEL_NAME, "dir": dir, "downloaded": downloaded }),
        &format!("{outcome}. To search by meaning, set TILBOT_MODEL_DIR={dir}"),
    )
}
