use crate::{
    app::{self, Pod},
    config::{Config, Purpose},
    error::Result,
    ingress::server::MAX_CONNECTIONS,
    telemetry,
};

pub async fn run() -> Result<()> {
    let config = Config::from_env(Purpose::Serve)?;
    telemetry::start_logs(&config.region, "warn,tilbot=info");
    let metrics = telemetry::start_metrics(&config.region)?;
    // The usual limit of 1,024 open files is less than one coupon rush needs.
    rlimit::increase_nofile_limit(4 * MAX_CONNECTIONS as u64)?;
    let mut stop = std::pin::pin!(app::stop_signal()?);
    let pod = tokio::select! {
        pod = Pod::start(config, Some(metrics)) => pod?,
        () = &mut stop => return Ok(()),
    };
    stop.await;
    pod.stop().await;
    Ok(())
}
