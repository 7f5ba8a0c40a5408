//! A TCP proxy on loopback that can delay, cut and redirect connections.

use std::{net::SocketAddr, sync::Arc, time::Duration};

use parking_lot::Mutex;
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::{
        TcpListener, TcpStream,
        tcp::{OwnedReadHalf, OwnedWriteHalf},
    },
    sync::mpsc,
    time::Instant,
};
use tokio_util::sync::CancellationToken;
use url::Url;

#[derive(Clone)]
pub struct Proxy {
    /// The URL that it was made for, leading through the proxy.
    pub url: String,
    state: Arc<Mutex<State>>,
}

struct State {
    upstream: SocketAddr,
    one_way: Duration,
    refusing: bool,
    swallowing: bool,
    connections: CancellationToken,
}

impl Proxy {
    pub async fn before(url: &str) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let mut through = Url::parse(url).unwrap();
        through
            .set_port(Some(listener.local_addr().unwrap().port()))
            .unwrap();
        let connections = CancellationToken::new();
        let state = State {
            upstream: loopback(url),
            one_way: Duration::ZERO,
            refusing: false,
            swallowing: false,
            connections,
        };
        let proxy = Self {
            url: through.into(),
            state: Arc::new(Mutex::new(state)),
        };
        let accepting = proxy.clone();
        tokio::spawn(async move {
            while let Ok((client, _)) = listener.accept().await {
                tokio::spawn(accepting.clone().relay(client));
            }
        });
        proxy
    }

    pub fn set_round_trip(&self, round_trip: Duration) {
        self.state.lock().one_way = round_trip / 2;
    }

    /// Closes the open connections. New ones work.
    pub fn cut(&self) {
        std::mem::take(&mut self.state.lock().connections).cancel();
    }

    /// Closes the open connections, and new ones until [`Proxy::heal`].
    pub fn go_down(&self) {
        self.state.lock().refusing = true;
        self.cut();
    }

    /// Connections stay open and nothing arrives. Those that lost bytes stay silent after
    /// [`Proxy::heal`].
    pub fn swallow(&self) {
        self.state.lock().swallowing = true;
    }

    pub fn heal(&self) {
        let mut state = self.state.lock();
        (state.refusing, state.swallowing) = (false, false);
    }

    /// New connections go to this URL's port, as after a failover behind one address.
    pub fn redirect(&self, url: &str) {
        self.state.lock().upstream = loopback(url);
    }

    async fn relay(self, client: TcpStream) -> Option<()> {
        let (upstream, cut) = {
            let state = self.state.lock();
            (!state.refusing).then(|| (state.upstream, state.connections.clone()))?
        };
        let server = TcpStream::connect(upstream).await.ok()?;
        client
            .set_nodelay(true)
            .and(server.set_nodelay(true))
            .ok()?;
        let (from_client, to_client) = client.into_split();
        let (from_server, to_server) = server.into_split();
        cut.run_until_cancelled(async {
            tokio::join!(
                self.pump(from_client, to_server),
                self.pump(from_server, to_client)
            )
        })
        .await;
        Some(())
    }

    async fn pump(&self, mut from: OwnedReadHalf, mut to: OwnedWriteHalf) {
        let (queue, mut queued) = mpsc::unbounded_channel::<(Instant, Vec<u8>)>();
        let read = async move {
            let mut buffer = vec![0; 32 * 1024];
            let mut silenced = false;
            while let Ok(length @ 1..) = from.read(&mut buffer).await {
                let state = self.state.lock();
                silenced |= state.swallowing;
                if !silenced
                    && queue
                        .send((Instant::now() + state.one_way, buffer[..length].to_vec()))
                        .is_err()
                {
                    break;
                }
            }
        };
        let write = async move {
            while let Some((due, bytes)) = queued.recv().await {
                if due > Instant::now() {
                    tokio::time::sleep_until(due).await;
                }
                if to.write_all(&bytes).await.is_err() {
                    break;
                }
            }
        };
        tokio::join!(read, write);
    }
}

fn loopback(url: &str) -> SocketAddr {
    SocketAddr::from((
        [127, 0, 0, 1],
        Url::parse(url).unwrap().port().expect("a URL with a port"),
    ))
}
