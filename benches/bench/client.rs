//! A bare HTTP client. The load shares its cores with the servers, so it must cost far less than
//! they do.

use std::{
    cell::Cell,
    time::{Duration, Instant},
};

use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::TcpStream,
};

pub struct Connection {
    stream: TcpStream,
    buffer: Vec<u8>,
}

impl Connection {
    pub async fn open(url: &str) -> Self {
        let stream = TcpStream::connect(url.trim_start_matches("http://"))
            .await
            .unwrap();
        stream.set_nodelay(true).unwrap();
        Self {
            stream,
            buffer: Vec::with_capacity(4096),
        }
    }

    /// The status and the body, which is left in its chunks if it came in any.
    pub async fn send(&mut self, request: &[u8]) -> (u16, &str) {
        self.stream.write_all(request).await.unwrap();
        self.buffer.clear();
        let body_at = loop {
            assert!(
                self.stream.read_buf(&mut self.buffer).await.unwrap() > 0,
                "the server hung up"
            );
            let mut headers = [httparse::EMPTY_HEADER; 16];
            let mut response = httparse::Response::new(&mut headers);
            let httparse::Status::Complete(body_at) = response.parse(&self.buffer).unwrap() else {
                continue;
            };
            let length = response
                .headers
                .iter()
                .find(|header| header.name.eq_ignore_ascii_case("content-length"));
            let is_whole = match length {
                Some(length) => {
                    self.buffer.len() - body_at
                        >= str::from_utf8(length.value).unwrap().parse().unwrap()
                }
                None => self.buffer.ends_with(b"0\r\n\r\n"),
            };
            if is_whole {
                break body_at;
            }
        };
        (
            str::from_utf8(&self.buffer[9..12])
                .unwrap()
                .parse()
                .unwrap(),
            str::from_utf8(&self.buffer[body_at..]).unwrap(),
        )
    }
}

/// `headers` is whole lines.
pub fn request(method_and_path: &str, headers: &str, body: &str) -> Vec<u8> {
    format!(
        "{method_and_path} HTTP/1.1\r\nhost: bench\r\n{headers}content-length: {}\r\n\r\n{body}",
        body.len()
    )
    .into_bytes()
}

/// Runs `step` for each number below `count` over `connections` connections, and returns how long
/// each took.
pub async fn drive(
    url: &str,
    connections: usize,
    count: usize,
    step: impl AsyncFn(&mut Connection, usize),
) -> Vec<Duration> {
    let next = Cell::new(0);
    let worker = async |_| {
        let mut connection = Connection::open(url).await;
        let mut took = Vec::new();
        while let number = next.replace(next.get() + 1)
            && number < count
        {
            let started = Instant::now();
            step(&mut connection, number).await;
            took.push(started.elapsed());
        }
        took
    };
    let workers = futures::future::join_all((0..connections).map(worker));
    tokio::time::timeout(Duration::from_secs(3600), workers)
        .await
        .expect("the load ends in time")
        .concat()
}
