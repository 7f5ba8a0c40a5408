use std::collections::BTreeMap;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use serde_json::json;
use strum::VariantArray;

use super::{Output, actor, open};
use crate::{
    error::Result, features::admin, i18n::Locale, scheduler::notices, workspace::settings::Key,
};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Show every setting
    List,
    /// Change a setting; running pods follow within 5 s
    Set {
        #[arg(value_parser = key_parser())]
        key: Key,
        /// Ids are separated by commas; an empty value clears a list or a channel
        value: String,
    },
}

/// Accepts the settings' names, and lists them in the help.
fn key_parser() -> impl TypedValueParser<Value = Key> {
    let names = Key::VARIANTS.iter().map(<&str>::from);
    PossibleValuesParser::new(names).try_map(|name| name.parse::<Key>())
}

pub async fn run(command: Command, out: Output) -> Result<()> {
    let ctx = open().await?;
    match command {
        Command::List => {
            let rows: Vec<[String; 2]> = Key::VARIANTS
                .iter()
                .map(|key| [key.to_string(), ctx.settings().get(*key)])
                .collect();
            let by_key: BTreeMap<&String, &String> =
                rows.iter().map(|[key, value]| (key, value)).collect();
            out.table(&by_key, ["KEY", "VALUE"], rows.clone())
        }
        Command::Set { key, value } => {
            let told = admin::settings::change(&ctx, &actor(), &[(key, value)]).await?;
            let told: Vec<String> = told
                .iter()
                .map(|notice| notices::in_words(Locale::En, notice))
                .collect();
            let summary = format!("{key} = {}", ctx.settings().get(key));
            out.either(
                &json!({ "ok": true, "notices": told }),
                &[vec![summary], told].concat().join("\n"),
            )
        }
    }
}
