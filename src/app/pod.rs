//! Starting and stopping a pod.

use std::{net::SocketAddr, sync::Arc, time::Duration};

use metrics_exporter_prometheus::PrometheusHandle;
use tokio::{net::TcpListener, task::JoinSet};
use tokio_util::sync::CancellationToken;

use super::{
    ops::{self, Health},
    pulse,
};
use crate::{
    config::Config,
    error::{Error, Result},
    home,
    ingress::{self, server},
    outbox, scheduler,
    workspace::{Ctx, Signals, pods},
};

/// With the drain wait, this fits Kubernetes' default grace period of 30 s.
const LONGEST_DRAIN: Duration = Duration::from_secs(20);
/// Two heartbeats.
const UNTIL_OTHERS_NOTICE: Duration = Duration::from_millis(2500);

/// Dropping it ends its loops at once; [`Pod::stop`] ends them gracefully.
pub struct Pod {
    pub ctx: Ctx,
    pub address: SocketAddr,
    pub ops_address: SocketAddr,
    health: Arc<Health>,
    close_doors: CancellationToken,
    /// What takes requests.
    doors: JoinSet<()>,
    /// What takes work from the database.
    loops: JoinSet<()>,
    /// What runs until the very end.
    vitals: JoinSet<()>,
}

impl Pod {
    pub async fn start(config: Config, metrics: Option<PrometheusHandle>) -> Result<Self> {
        let (public, private) = (bind(config.listen)?, bind(config.ops_listen)?);
        let (signals, publish_queue) = Signals::for_pod();
        let ctx = Ctx::open_for_serving(config, signals).await?;
        let registry = super::registry(&ctx);
        scheduler::ensure_schedules(&ctx, &registry.schedules).await?;
        let mut pod = Self {
            address: public.local_addr()?,
            ops_address: private.local_addr()?,
            health: Arc::default(),
            close_doors: CancellationToken::new(),
            doors: JoinSet::new(),
            loops: JoinSet::new(),
            vitals: JoinSet::new(),
            ctx: ctx.clone(),
        };
        let publisher = home::Publisher::new(&ctx, registry.tabs, registry.subtabs);
        pod.vitals.spawn(publisher.run(publish_queue));
        outbox::install(&ctx, registry.outbox);
        let split = pods::beat(&ctx).await?;
        pod.vitals
            .spawn(pulse::start(ctx.clone(), pod.health.clone()).await?);
        if split {
            // The other pods must stop trusting their Redis before this one answers anybody.
            tokio::time::sleep(UNTIL_OTHERS_NOTICE).await;
        }

        pod.loops.spawn(super::recover::watch(ctx.clone()));
        pod.loops.spawn(outbox::run(ctx.clone()));
        pod.loops.spawn(scheduler::run(ctx.clone(), registry.jobs));
        for task in registry.tasks {
            pod.loops.spawn(task(ctx.clone()));
        }
        let router = Arc::new(registry.router);
        let slack = ctx
            .config
            .signing_secret
            .as_ref()
            .map(|secret| ingress::http::routes(&ctx, &router, secret));
        let routes = registry
            .http
            .iter()
            .map(|routes| routes(&ctx))
            .chain(registry.routes.into_iter().map(|routes| routes(&ctx)))
            .chain(slack)
            .fold(axum::Router::new(), axum::Router::merge);
        pod.doors
            .spawn(server::serve(public, routes, pod.close_doors.clone()));
        pod.health.heard_from_database();
        if let Some(token) = ctx.config.app_token.clone() {
            let health = pod.health.clone();
            let able = move || health.has_database();
            pod.doors.spawn(ingress::socket::serve(
                ctx.clone(),
                router,
                token,
                able,
                pod.close_doors.clone(),
            ));
        }
        pod.vitals.spawn(server::serve(
            private,
            ops::routes(&ctx, &pod.health, metrics),
            CancellationToken::new(),
        ));
        tracing::info!(address = %pod.address, ops_address = %pod.ops_address, "serving");
        Ok(pod)
    }

    /// Fails readiness, waits for load balancers to notice, finishes what is in hand and leaves the
    /// rest to others.
    pub async fn stop(mut self) {
        tracing::info!("stopping");
        self.health.start_draining();
        tokio::time::sleep(self.ctx.config.drain_wait).await;
        let drain = async {
            self.close_doors.cancel();
            while self.doors.join_next().await.is_some() {}
            self.ctx.stopping.cancel();
            while self.loops.join_next().await.is_some() {}
            self.ctx.work.close();
            self.ctx.work.wait().await;
            self.vitals.shutdown().await;
            pods::leave(&self.ctx).await?;
            self.ctx.db.close().await
        };
        match tokio::time::timeout(LONGEST_DRAIN, drain).await {
            Ok(Ok(())) => tracing::info!("stopped"),
            _ => tracing::warn!(
                "stopped with work unfinished; other pods take it over when its leases end"
            ),
        }
    }
}

impl Drop for Pod {
    fn drop(&mut self) {
        self.close_doors.cancel();
        self.ctx.stopping.cancel();
    }
}

fn bind(address: SocketAddr) -> Result<TcpListener> {
    let listen = || {
        let socket = if address.is_ipv4() {
            tokio::net::TcpSocket::new_v4()
        } else {
            tokio::net::TcpSocket::new_v6()
        }?;
        socket.set_reuseaddr(true)?;
        socket.bind(address)?;
        // The default backlog would drop part of a crowd that connects in the same instant.
        socket.listen(server::MAX_CONNECTIONS as u32)
    };
    listen().map_err(|error| Error::fault(format!("cannot listen on {address}: {error}")))
}
