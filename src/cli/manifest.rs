use url::Url;

use super::Output;
use crate::{
    app::{self, Transport},
    error::{Error, Result},
    i18n::Locale,
};

#[derive(clap::Args)]
pub struct Args {
    /// Take requests over HTTP at this address, such as https://tilbot.example.com; without it,
    /// Socket Mode
    #[arg(long)]
    url: Option<Url>,
    /// The language of the command's and the shortcut's descriptions: en or ko
    #[arg(long, default_value = "en")]
    locale: Locale,
}

pub fn run(args: Args, out: Output) -> Result<()> {
    if args.url.as_ref().is_some_and(|url| url.scheme() != "https") {
        return Err(Error::fault(
            "--url must start with https://, which Slack requires",
        ));
    }
    let manifest = app::manifest(
        &args.url.map_or(Transport::Socket, Transport::Http),
        args.locale,
    );
    out.either(&manifest, &serde_json::to_string_pretty(&manifest)?)
}
