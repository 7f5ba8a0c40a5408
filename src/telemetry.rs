//! Logs and metrics. Neither may carry a token, a note's text or a coupon code.

use std::{fmt, io::IsTerminal};

use metrics_exporter_prometheus::{PrometheusBuilder, PrometheusHandle};
use tracing::{Event, Subscriber};
use tracing_subscriber::{
    EnvFilter,
    fmt::{
        FmtContext, FormatEvent, FormatFields,
        format::{self, Writer},
    },
    registry::LookupSpan,
};

use crate::error::Result;

const SECONDS: [f64; 8] = [0.005, 0.025, 0.1, 0.25, 0.5, 1.0, 2.0, 3.0];

/// Logs to standard error: for people on a terminal, otherwise as JSON. `TILBOT_LOG` overrides
/// `default_filter`.
pub fn start_logs(region: &str, default_filter: &str) {
    let given = std::env::var("TILBOT_LOG")
        .ok()
        .filter(|filter| !filter.trim().is_empty());
    let filter = given
        .and_then(|given| EnvFilter::try_new(given).ok())
        .unwrap_or_else(|| EnvFilter::new(default_filter));
    let logs = tracing_subscriber::fmt()
        .with_env_filter(filter)
        .with_writer(std::io::stderr);
    if std::io::stderr().is_terminal() {
        logs.compact().init();
    } else {
        let json = format::format()
            .json()
            .flatten_event(true)
            .with_span_list(false);
        logs.json()
            .event_format(InRegion {
                region: region.into(),
                json,
            })
            .init();
    }
}

pub fn start_metrics(region: &str) -> Result<PrometheusHandle> {
    let handle = PrometheusBuilder::new()
        .add_global_label("region", region)
        .set_buckets(&SECONDS)?
        .install_recorder()?;
    metrics::gauge!("tilbot_up").set(1);
    Ok(handle)
}

/// Puts the region on every JSON line. A span would do so only for the tasks that entered it.
struct InRegion<F> {
    region: serde_json::Value,
    json: F,
}

impl<S, N, F> FormatEvent<S, N> for InRegion<F>
where
    S: Subscriber + for<'a> LookupSpan<'a>,
    N: for<'a> FormatFields<'a> + 'static,
    F: FormatEvent<S, N>,
{
    fn format_event(
        &self,
        context: &FmtContext<'_, S, N>,
        mut writer: Writer<'_>,
        event: &Event<'_>,
    ) -> fmt::Result {
        let mut line = String::new();
        self.json
            .format_event(context, Writer::new(&mut line), event)?;
        write!(
            writer,
            "{{\"region\":{},{}",
            self.region,
            line.strip_prefix('{').unwrap_or(&line)
        )
    }
}
