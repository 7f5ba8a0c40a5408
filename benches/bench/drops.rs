//! tilbot's coupon drops beside the usual design.

use std::{cell::Cell, time::Instant};

use serde_json::{Value, json};

use crate::{
    client::{Connection, drive, request},
    contender::Contender,
    measure::{compare, number_from_env},
    stand_in::StandIn,
    support::API_TOKEN,
};

const CONNECTIONS: usize = 256;
const RUSH: (usize, usize) = (500, 200_000);
const LARGE_DROP: usize = 20_000;

pub async fn run() {
    let slack = StandIn::start().await;
    let mut ours = Vec::new();
    let mut theirs = Vec::new();
    for _ in 0..number_from_env("BENCH_ROUNDS", 3) {
        ours.push(round(Contender::tilbot(&slack).await).await);
        theirs.push(round(Contender::baseline(&slack, "drops.js").await).await);
    }
    compare(
        [
            "Rush on 500 coupons, answers a second",
            "20,000 coupons, claims committed a second",
        ],
        &ours,
        &theirs,
    );
}

async fn round(server: Contender) -> [f64; 2] {
    let (coupons, claimants) = RUSH;
    give_out(&server, coupons, claimants / 10).await;
    let (answering, _) = give_out(&server, coupons, claimants).await;
    let (_, committing) = give_out(&server, LARGE_DROP, LARGE_DROP).await;
    [claimants as f64 / answering, LARGE_DROP as f64 / committing]
}

pub fn api(method_and_path: &str, body: &str) -> Vec<u8> {
    request(
        method_and_path,
        &format!("authorization: Bearer {API_TOKEN}\r\ncontent-type: application/json\r\n"),
        body,
    )
}

/// The path of a new, open drop.
pub async fn create(connection: &mut Connection, coupons: usize) -> String {
    let (_, created) = connection
        .send(&api(
            "POST /api/v1/drops",
            &json!({ "title": "Coffee", "quantity": coupons }).to_string(),
        ))
        .await;
    format!(
        "/api/v1/drops/{}",
        serde_json::from_str::<Value>(created).unwrap()["id"]
            .to_string()
            .trim_matches('"')
    )
}

/// The seconds until everyone has a final answer, and until SQL has every coupon.
async fn give_out(server: &Contender, coupons: usize, claimants: usize) -> (f64, f64) {
    let mut admin = Connection::open(&server.url).await;
    let path = create(&mut admin, coupons).await;
    let target = format!("POST {path}/claims");
    let claims: Vec<Vec<u8>> = (0..claimants)
        .map(|number| api(&target, &format!(r#"{{"user_id":"customer-{number}"}}"#)))
        .collect();
    let started = Instant::now();
    let winners = Cell::new(0);
    drive(
        &server.url,
        CONNECTIONS,
        claimants,
        async |connection, number| {
            loop {
                match connection.send(&claims[number]).await {
                    (202, _) => {}
                    (200 | 201, _) => break winners.set(winners.get() + 1),
                    (409, _) => break,
                    other => panic!("{other:?}"),
                }
            }
        },
    )
    .await;
    let answered = started.elapsed();
    assert_eq!(winners.get(), coupons);
    while serde_json::from_str::<Value>(admin.send(&api(&format!("GET {path}"), "")).await.1)
        .unwrap()["issued"]
        != coupons
    {
        assert!(
            started.elapsed().as_secs() < 300,
            "the coupons never reached SQL"
        );
        tokio::time::sleep(std::time::Duration::from_millis(50)).await;
    }
    (answered.as_secs_f64(), started.elapsed().as_secs_f64())
}
