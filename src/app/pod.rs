//! Starting and stopping a pod.

use std::{net::SocketAddr, sync::Arc, time::Duration};

use metrics_exporter_prometheus::PrometheusHandle;
use tokio::{
    net::{TcpListener, TcpSocket},
    task::JoinSet,
};
use tokio_util::sync::CancellationToken;

use super::{health::Health, ops, recover, ticker::Ticker};
use crate::{
    config::Config,
    error::{Error, Result},
    features::{Routes, search::Search},
    home,
    ingress::{self, Event, MessageChange, Router, server},
    outbox, scheduler,
    workspace::{Ctx, Signals, pods},
};

/// With the drain wait, this fits Kubernetes' default grace period of 30 s.
const DRAIN_TIMEOUT: Duration = Duration::from_secs(20);
/// Two heartbeats.
const UNTIL_OTHERS_NOTICE: Duration = Duration::from_millis(2500);

/// Dropping it ends its tasks at once; [`Pod::stop`] ends them gracefully, in the order of the
/// fields below.
pub struct Pod {
    pub ctx: Ctx,
    pub address: SocketAddr,
    pub ops_address: SocketAddr,
    health: Arc<Health>,
    stop_ingress: CancellationToken,
    /// The public port and the socket, which take requests.
    ingress: JoinSet<()>,
    /// The loops that take work from the database.
    workers: JoinSet<()>,
    /// What the work in hand still needs: the ticker, Home's publisher and the ops port.
    support: JoinSet<()>,
}

impl Pod {
    /// Builds the services, and starts their loops before it takes any request.
    pub async fn start(config: Config, metrics: Option<PrometheusHandle>) -> Result<Self> {
        let public_port = bind(config.listen)?;
        let ops_port = bind(config.ops_listen)?;
        let search = Search::for_pod();
        search.load_model(&config).await?;
        let (signals, publish_queue) = Signals::for_pod();
        let ctx = Ctx::open_for_serving(config, signals).await?;

        let mut registry = super::registry_for_pod(search);
        scheduler::ensure_schedules(&ctx, &registry.schedules).await?;
        let runner = scheduler::Runner::new(&ctx, registry.jobs);
        let sender = outbox::Sender::new(&ctx, registry.outbox)?;
        let publisher = home::Publisher::new(&ctx, registry.tabs, registry.subtabs);
        show_messages_to_outbox(&mut registry.router, &sender);

        let mut pod = Self {
            ctx: ctx.clone(),
            address: public_port.local_addr()?,
            ops_address: ops_port.local_addr()?,
            health: Arc::new(Health::new(&runner, &sender)),
            stop_ingress: CancellationToken::new(),
            ingress: JoinSet::new(),
            workers: JoinSet::new(),
            support: JoinSet::new(),
        };
        pod.support.spawn(publisher.run(publish_queue));
        pod.start_heartbeat().await?;

        pod.workers.spawn(recover::watch(ctx.clone()));
        pod.workers.spawn(sender.run());
        pod.workers.spawn(runner.run());
        for task in registry.tasks {
            pod.workers.spawn(task(ctx.clone()));
        }

        let router = Arc::new(registry.router);
        pod.serve_http(public_port, &router, registry.routes);
        pod.serve_socket(router);
        let ops_routes = ops::routes(&ctx, &pod.health, metrics);
        let never = CancellationToken::new();
        pod.support
            .spawn(server::serve(ops_port, ops_routes, never));
        tracing::info!(address = %pod.address, ops_address = %pod.ops_address, "serving");
        Ok(pod)
    }

    async fn start_heartbeat(&mut self) -> Result<()> {
        let cache_is_split = pods::beat(&self.ctx).await?;
        let ticker = Ticker::new(&self.ctx, &self.health).await?;
        self.support.spawn(ticker.run());
        if cache_is_split {
            // The other pods must stop trusting their Redis before this one answers anybody.
            tokio::time::sleep(UNTIL_OTHERS_NOTICE).await;
        }
        self.health.heard_from_database();
        Ok(())
    }

    fn serve_http(&mut self, port: TcpListener, router: &Arc<Router>, of_features: Vec<Routes>) {
        let mut routes = axum::Router::new();
        for build in of_features {
            routes = routes.merge(build(&self.ctx));
        }
        if let Some(secret) = &self.ctx.config.signing_secret {
            routes = routes.merge(ingress::http::routes(&self.ctx, router, secret));
        }
        self.ingress
            .spawn(server::serve(port, routes, self.stop_ingress.clone()));
    }

    fn serve_socket(&mut self, router: Arc<Router>) {
        let Some(app_token) = self.ctx.config.app_token.clone() else {
            return;
        };
        let health = self.health.clone();
        self.ingress.spawn(ingress::socket::serve(
            self.ctx.clone(),
            router,
            app_token,
            move || health.has_database(),
            self.stop_ingress.clone(),
        ));
    }

    /// Fails readiness, waits for load balancers to notice, finishes what is in hand and leaves the
    /// rest to others.
    pub async fn stop(mut self) {
        tracing::info!("stopping");
        self.health.start_draining();
        tokio::time::sleep(self.ctx.config.drain_wait).await;
        match tokio::time::timeout(DRAIN_TIMEOUT, self.drain()).await {
            Ok(Ok(())) => tracing::info!("stopped"),
            _ => tracing::warn!(
                "stopped with work unfinished; other pods take it over when its leases end"
            ),
        }
    }

    async fn drain(&mut self) -> Result<()> {
        self.stop_ingress.cancel();
        while self.ingress.join_next().await.is_some() {}
        self.ctx.stopping.cancel();
        while self.workers.join_next().await.is_some() {}
        self.ctx.work.close();
        self.ctx.work.wait().await;
        self.support.shutdown().await;
        pods::leave(&self.ctx).await?;
        self.ctx.db.close().await
    }
}

impl Drop for Pod {
    fn drop(&mut self) {
        self.stop_ingress.cancel();
        self.ctx.stopping.cancel();
    }
}

/// Slack reports the bot's own messages too, which tells the outbox that one in doubt has arrived.
fn show_messages_to_outbox(router: &mut Router, sender: &Arc<outbox::Sender>) {
    let sender = sender.clone();
    router.listen(move |_, event| {
        let sender = sender.clone();
        async move {
            match &*event {
                Event::Message {
                    channel,
                    change: MessageChange::Posted(message),
                    ..
                } => sender.observe(channel, message).await,
                _ => Ok(()),
            }
        }
    });
}

fn bind(address: SocketAddr) -> Result<TcpListener> {
    listen(address).map_err(|error| Error::fault(format!("cannot listen on {address}: {error}")))
}

fn listen(address: SocketAddr) -> std::io::Result<TcpListener> {
    let socket = match address {
        SocketAddr::V4(_) => TcpSocket::new_v4()?,
        SocketAddr::V6(_) => TcpSocket::new_v6()?,
    };
    socket.set_reuseaddr(true)?;
    socket.bind(address)?;
    // The default backlog would drop part of a crowd that connects in the same instant.
    socket.listen(server::MAX_CONNECTIONS as u32)
}
