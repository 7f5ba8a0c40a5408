use super::Output;
use crate::{
    app::{self, demo::Demo},
    error::Result,
    telemetry,
};

#[derive(clap::Args)]
pub struct Args {
    /// The page's port on 127.0.0.1; 0 takes any free one
    #[arg(long, default_value_t = 0)]
    port: u16,
}

pub async fn run(args: Args, out: Output) -> Result<()> {
    telemetry::start_logs("demo", "warn");
    let stop = app::stop_signal()?;
    let demo = Demo::start(args.port).await?;
    let text = format!(
        "The demo is at {}\nIt keeps nothing and reaches nothing outside. Ctrl-C ends it.",
        demo.page
    );
    out.either(&serde_json::json!({ "url": demo.page }), &text)?;
    stop.await;
    demo.stop().await;
    Ok(())
}
