use std::{
    cell::RefCell,
    collections::{BTreeSet, HashMap, HashSet},
    sync::Arc,
    time::Duration,
};

use futures::future::join_all;
use tilbot::{
    db::Tx,
    features::drops::{Door, Engine, api::DESCRIPTION, engine::Outcome},
};

use crate::{assert_contains, support::*};

#[tokio::test]
async fn a_rush_on_two_pods_gives_each_coupon_once_and_never_tells_a_winner_sold_out() {
    let world = World::new().await;
    let pods = Api::of(&world);
    let drop = pods[0]
        .create(json!({ "title": "Coffee", "quantity": 40 }))
        .await;

    let users: Vec<String> = (0..120)
        .map(|number| format!("고객 \"{number}\""))
        .collect();
    let on_both = |user| {
        join_all(
            pods.iter()
                .map(|pod| pod.claim(&drop, user))
                .collect::<Vec<_>>(),
        )
    };
    let answers = join_all(users.iter().map(|user| on_both(user))).await;

    let mut codes = HashMap::new();
    for (user, answers) in users.iter().zip(answers) {
        assert_eq!(answers[0].1, answers[1].1, "{user} heard two things");
        let mut statuses = [answers[0].0, answers[1].0];
        statuses.sort_unstable();
        match answers[0].1["code"].as_str() {
            Some(code) => assert_eq!(
                (statuses, codes.insert(user, code.to_owned())),
                ([200, 201], None)
            ),
            None => assert_eq!(answers[0], (409, json!({ "status": "sold_out" }))),
        }
    }
    assert_eq!(
        (codes.len(), codes.values().collect::<HashSet<_>>().len()),
        (40, 40)
    );
    assert_eq!(pods[1].get(&format!("/drops/{drop}")).await.1["issued"], 40);
    for (user, code) in codes {
        let again = (200, json!({ "status": "won", "code": code }));
        assert_eq!(pods[1].claim(&drop, user).await, again);
        assert_eq!(
            pods[0].get(&format!("/drops/{drop}/claims/{user}")).await,
            again
        );
    }
    assert!(world.slack.bot_messages().is_empty());
}

#[tokio::test]
async fn a_batch_too_long_for_one_commit_wins_in_the_order_of_arrival() {
    let world = World::new().await;
    let [api, _] = Api::of(&world);
    let codes: Vec<String> = (0..1100).map(|place| format!("CODE-{place}")).collect();
    let plan = json!({ "title": "Coffee", "quantity": codes.len(), "codes": codes });
    let drop = api.create(plan).await.parse().unwrap();
    let engine = Arc::<Engine>::default();
    let users: Vec<String> = (0..1200).map(|number| format!("user-{number}")).collect();

    // The test has one thread, so all of them join the queue before its worker first runs.
    let claims = users
        .iter()
        .map(|user| engine.claim(&world.ctx, drop, Door::Api, user));
    let mut claims: Vec<_> = claims.map(Box::pin).collect();
    for claim in &mut claims {
        assert!(futures::poll!(claim).is_pending());
    }
    let answers = join_all(claims).await;

    let outcomes: Vec<Outcome> = answers.into_iter().map(|answer| answer.outcome).collect();
    let mut expected: Vec<Outcome> = codes.into_iter().map(Outcome::Won).collect();
    expected.resize(users.len(), Outcome::SoldOut);
    assert_eq!(outcomes, expected);
}

#[tokio::test]
async fn a_distant_pod_that_sets_a_drop_up_late_does_not_forget_who_has_won() {
    let mut world = World::without_pods().await;
    let Some(redis_url) = &world.store.redis_url else {
        return;
    };
    let far_redis = Proxy::before(redis_url).await;
    let mut far_env = world.env("pangyo");
    far_env.insert("REDIS_URL".into(), far_redis.url.clone());
    let near = Api::at(&world.start_pod("gasan", &world.env("gasan")).await);
    let far = Api::at(&world.start_pod("pangyo", &far_env).await);
    let warm_up = near.create(json!({ "title": "Tea", "quantity": 1 })).await;
    assert_eq!(far.outcome(&warm_up, "mina").await, "won");
    let drop = near
        .create(json!({ "title": "Coffee", "quantity": 5 }))
        .await;

    let round_trip = Duration::from_millis(400);
    far_redis.set_round_trip(round_trip);
    let meanwhile = async {
        // By now the far pod has found no seats in Redis and no winners in SQL.
        tokio::time::sleep(round_trip + round_trip / 8).await;
        let status = near.claim(&drop, "mina").await.0;
        near.claim(&drop, "joon").await;
        status
    };
    let ((far_status, _), near_status) = tokio::join!(far.claim(&drop, "mina"), meanwhile);
    assert_eq!(BTreeSet::from([far_status, near_status]), [200, 201].into());
}

#[tokio::test]
async fn the_databases_clock_opens_and_closes_a_drop() {
    let world = World::new().await;
    let [api, _] = Api::of(&world);
    let opens_at = "2027-01-06T12:00:00+09:00";
    let closes_at = "2027-01-06T13:00:00+09:00";
    let codes = ["007", "B \"2\""];
    let drop = json!({ "title": "Seats", "quantity": 2, "opens_at": opens_at, "closes_at": closes_at, "codes": codes });
    let drop = api.create(drop).await;

    assert_eq!(
        api.claim(&drop, "early").await,
        (409, json!({ "status": "not_open" }))
    );
    world.at("2027-01-06 12:00:01").await;
    assert_eq!(
        api.claim(&drop, "prompt").await,
        (201, json!({ "status": "won", "code": "007" }))
    );
    world.at("2027-01-06 13:00:01").await;
    assert_eq!(
        api.claim(&drop, "late").await,
        (409, json!({ "status": "closed" }))
    );
    assert_eq!(
        api.claim(&drop, "prompt").await,
        (200, json!({ "status": "won", "code": "007" }))
    );
    assert_eq!(api.get(&format!("/drops/{drop}/claims/early")).await.0, 404);
}

#[tokio::test]
async fn sql_itself_refuses_a_coupon_too_many_a_second_one_and_a_shared_code() {
    let world = World::new().await;
    let [api, _] = Api::of(&world);
    let drop = api
        .create(json!({ "title": "Coffee", "quantity": 1 }))
        .await;
    assert_eq!(api.outcome(&drop, "mina").await, "won");

    for forbidden in [
        "UPDATE drops SET issued = issued + 1",
        "INSERT INTO claims SELECT slot + 1, drop_id, claimant, won_at FROM claims",
        "INSERT INTO claims SELECT slot, drop_id, 'other', won_at FROM claims",
        "INSERT INTO codes (code, slot) SELECT code, slot + 1 FROM codes",
    ] {
        assert_contains!(
            world
                .ctx
                .db
                .run(sql!(forbidden))
                .await
                .unwrap_err()
                .to_string(),
            "constraint"
        );
    }
}

#[tokio::test]
async fn the_api_is_off_without_a_token() {
    let mut world = World::without_pods().await;
    let mut env = world.env("gasan");
    env.remove("TILBOT_API_TOKEN");
    let api = Api::at(&world.start_pod("gasan", &env).await);

    for token in ["", API_TOKEN] {
        let body = json!({ "title": "Coffee", "quantity": 1 }).to_string();
        let (status, answer) = api.send("/drops", token, Some(body)).await.unwrap();
        assert_eq!(
            (status, &answer["error"]),
            (404, &json!("the API is off; set TILBOT_API_TOKEN"))
        );
    }
}

#[tokio::test]
async fn bad_input_gets_a_4xx_that_names_the_field() {
    let world = World::new().await;
    let [api, _] = Api::of(&world);
    let drop = api
        .create(json!({ "title": "Earlier", "quantity": 1, "codes": ["USED-1"] }))
        .await;

    for (field, value, cause) in [
        ("title", json!(null), "required"),
        ("title", json!(" "), "1 to 100"),
        ("title", json!("x".repeat(101)), "1 to 100"),
        ("quantity", json!(0), "1 to 100000"),
        ("quantity", json!(100_001), "1 to 100000"),
        ("quantity", json!(1.5), "invalid type"),
        ("quantity", json!("2"), "invalid type"),
        ("opens_at", json!("tomorrow"), "RFC 3339"),
        ("closes_at", json!("2020-01-01T00:00:00Z"), "future"),
        ("close_at", json!("2030-01-01T00:00:00Z"), "unknown field"),
        ("channel", json!("#general"), "channel id"),
        ("channel", json!("C0NOWHERE"), "cannot see"),
        ("codes", json!(["A-1"]), "1 for 2"),
        (
            "codes",
            json!(["A-1", "A-1"]),
            "row 2 is a duplicate of row 1",
        ),
        ("codes", json!(["A-1", "A\n2"]), "row 2"),
        (
            "codes",
            json!(["A-1", "USED-1"]),
            &format!("row 2 is already in drop {drop}"),
        ),
    ] {
        let mut body = json!({ "title": "Coffee", "quantity": 2 });
        body[field] = value;
        let (status, answer) = api.post("/drops", body).await;
        assert_eq!(
            (status, answer["field"].as_str()),
            (400, Some(field)),
            "{answer}"
        );
        assert_contains!(answer["error"].as_str().unwrap(), cause);
    }
    let claims = format!("/drops/{drop}/claims");
    for user in [
        json!(null),
        json!(7),
        json!(""),
        json!("a\nb"),
        json!("a\0"),
        json!("x".repeat(129)),
    ] {
        let (status, answer) = api.post(&claims, json!({ "user_id": user })).await;
        assert_eq!(
            (status, answer["field"].as_str()),
            (400, Some("user_id")),
            "{answer}"
        );
    }
    for body in ["", "{", "[\"mina\"]"] {
        assert_eq!(
            api.send(&claims, API_TOKEN, Some(body.into()))
                .await
                .unwrap()
                .0,
            400
        );
    }
    assert_eq!(
        api.post(&claims, json!({ "user_id": "x".repeat(5000) }))
            .await
            .0,
        413
    );
    assert_eq!(
        world
            .count(sql!(
                "SELECT count(*) + (SELECT count(*) FROM claims) FROM drops"
            ))
            .await,
        1
    );
}

/// Every answer must be described, and every described answer but the catch-all must be seen.
#[tokio::test]
async fn the_api_keeps_to_its_openapi_description() {
    let mut world = World::without_pods().await;
    let api = Api::at(&world.start_pod("gasan", &world.env("gasan")).await);
    let (_, spec) = api.get("/openapi.json").await;
    assert_eq!(spec, serde_json::from_str::<Value>(DESCRIPTION).unwrap());
    let in_slack = api.create(
        json!({ "title": "T", "quantity": 1, "channel": world.channel("dev").id().to_string() }),
    );
    let in_slack = in_slack.await;
    let drop = api.create(json!({ "title": "T", "quantity": 1 })).await;
    let seen = RefCell::new(BTreeSet::new());
    let call = async |template: &str, id: &str, user: &str, token: &str, body: Option<Value>| {
        let path = format!("/api/v1{template}");
        let method = if body.is_some() { "post" } else { "get" };
        let operation = &spec["paths"][&path][method];
        let filled = template.replace("{id}", id).replace("{user_id}", user);
        let (status, answer) = api
            .send(&filled, token, body.as_ref().map(Value::to_string))
            .await
            .unwrap();
        let described = resolve(&spec, &operation["responses"][status.to_string()]);
        conform(
            &spec,
            &described["content"]["application/json"]["schema"],
            &answer,
        );
        if let Some(body) = body.filter(|_| status < 300) {
            conform(
                &spec,
                &operation["requestBody"]["content"]["application/json"]["schema"],
                &body,
            );
        }
        seen.borrow_mut()
            .insert(format!("{method} {path} {status}"));
    };

    let later = "2030-01-01T00:00:00Z";
    let one = "/drops/{id}/claims/{user_id}";
    let full = json!({ "title": "T", "quantity": 1, "opens_at": null, "closes_at": later, "codes": ["A"] });
    for token in ["wrong", API_TOKEN] {
        call("/drops", "", "", token, Some(full.clone())).await;
        call("/drops", "", "", token, Some(json!({}))).await;
        for (id, user) in [
            (&*drop, "a"),
            (&drop, "a"),
            (&drop, "b"),
            (&drop, " "),
            (&in_slack, "U1"),
            ("1", "a"),
        ] {
            call("/drops/{id}", id, "", token, None).await;
            call(
                "/drops/{id}/claims",
                id,
                "",
                token,
                Some(json!({ "user_id": user })),
            )
            .await;
            call(one, id, &user.replace(' ', "%20"), token, None).await;
        }
    }
    let slow = api.create(json!({ "title": "T", "quantity": 1 })).await;
    let while_locked = |tx: Tx| {
        let slow = &slow;
        let call = &call;
        async move {
            tx.run(sql!("UPDATE drops SET touched_at = 0")).await?;
            let body = Some(json!({ "user_id": "a" }));
            call("/drops/{id}/claims", slow, "", API_TOKEN, body).await;
            call(one, slow, "a", API_TOKEN, None).await;
            Ok(())
        }
    };
    world
        .ctx
        .db
        .transaction("hold the drops' rows", while_locked)
        .await
        .unwrap();

    let mut described = BTreeSet::new();
    for (path, methods) in spec["paths"].as_object().unwrap() {
        for (method, operation) in methods.as_object().unwrap() {
            let statuses = operation["responses"]
                .as_object()
                .unwrap()
                .keys()
                .filter(|status| *status != "default");
            described.extend(statuses.map(|status| format!("{method} {path} {status}")));
        }
    }
    if world.store.is_embedded() {
        // Without Redis there is no line to stand in.
        described.remove(&format!("get /api/v1{one} 202"));
    }
    assert_eq!(seen.into_inner(), described);
    assert_eq!(api.outcome(&slow, "a").await, "won");
}

fn resolve<'a>(spec: &'a Value, node: &'a Value) -> &'a Value {
    node["$ref"]
        .as_str()
        .map_or(node, |pointer| spec.pointer(&pointer[1..]).unwrap())
}

fn conform(spec: &Value, schema: &Value, value: &Value) {
    let schema = resolve(spec, schema);
    let kind = match value {
        Value::Null => "null",
        Value::Bool(_) => "boolean",
        Value::Number(_) => "integer",
        Value::String(_) => "string",
        Value::Array(_) => "array",
        Value::Object(_) => "object",
    };
    assert!(
        schema["type"].to_string().contains(&format!("\"{kind}\"")),
        "{value} is not {schema}"
    );
    assert!(
        schema["enum"]
            .as_array()
            .is_none_or(|allowed| allowed.contains(value)),
        "{value} is not {schema}"
    );
    for name in schema["required"].as_array().into_iter().flatten() {
        assert!(
            value.get(name.as_str().unwrap()).is_some(),
            "{value} lacks {name}"
        );
    }
    value
        .as_array()
        .into_iter()
        .flatten()
        .for_each(|item| conform(spec, &schema["items"], item));
    value
        .as_object()
        .into_iter()
        .flatten()
        .for_each(|(name, field)| conform(spec, &schema["properties"][name], field));
}
