//! `/api/v1`, for services that hand coupons to their own customers. `openapi.json` describes it.

mod auth;
mod input;
mod reply;

use std::sync::Arc;

use axum::{
    Json, Router,
    extract::{Path, Request, State, rejection::PathRejection},
    http::{StatusCode, header},
    response::{IntoResponse, Response},
    routing::{any, get, post},
};
use reply::Problem;

use super::{
    code_list,
    engine::{self, Engine, Outcome},
    manage,
    model::{CouponDrop, Door, DropId},
    store,
};
use crate::{
    ingress::server::Upload,
    workspace::{Ctx, audit::Actor},
};

pub const DESCRIPTION: &str = include_str!("openapi.json");
const MAX_CLAIM_BYTES: usize = 4096;
const DROPS: &str = "/api/v1/drops";

type Reply = Result<Response, Problem>;

struct Api {
    ctx: Ctx,
    engine: Arc<Engine>,
}

pub(super) fn routes(ctx: &Ctx, engine: Arc<Engine>) -> Router {
    let Some(token) = ctx.config.api_token.clone() else {
        return Router::new().route("/api/v1/{*rest}", any(switched_off));
    };
    let api = Api {
        ctx: ctx.clone(),
        engine,
    };
    auth::require_token(endpoints().with_state(Arc::new(api)), token)
}

/// Whatever is added here is behind the token.
fn endpoints() -> Router<Arc<Api>> {
    Router::new()
        .route("/api/v1/openapi.json", get(describe))
        .route(DROPS, post(create))
        .route("/api/v1/drops/{id}", get(show))
        .route("/api/v1/drops/{id}/claims", post(claim))
        .route("/api/v1/drops/{id}/claims/{user_id}", get(look_up))
}

async fn switched_off() -> Problem {
    Problem::new(
        StatusCode::NOT_FOUND,
        "the API is off; set TILBOT_API_TOKEN",
    )
}

async fn describe() -> Response {
    reply::json(StatusCode::OK, DESCRIPTION)
}

async fn create(State(api): State<Arc<Api>>, request: Request) -> Reply {
    let body = Upload::read(request.into_body(), code_list::MAX_BYTES).await?;
    let plan = input::plan(&body)?;
    // Gives the memory back to other uploads, which share a budget, before waiting for SQL.
    drop(body);
    let drop = manage::create(&api.ctx, &Actor::Api, DropId::random(), &plan).await?;
    let location = [(header::LOCATION, format!("{DROPS}/{}", drop.id))];
    Ok((StatusCode::CREATED, location, Json(drop.summary())).into_response())
}

async fn show(State(api): State<Arc<Api>>, request: Request) -> Reply {
    let id = drop_id(&request)?;
    let drop = find(&api.ctx, id).await?;
    Ok(Json(drop.summary()).into_response())
}

async fn claim(State(api): State<Arc<Api>>, request: Request) -> Reply {
    let id = drop_id(&request)?;
    let body = Upload::read(request.into_body(), MAX_CLAIM_BYTES).await?;
    let claimant = input::claimant(&body)?;
    let answer = api.engine.claim(&api.ctx, id, Door::Api, &claimant).await;
    reply::outcome(answer.outcome)
}

async fn look_up(
    State(api): State<Arc<Api>>,
    path: Result<Path<(String, String)>, PathRejection>,
    request: Request,
) -> Reply {
    let id = drop_id(&request)?;
    let Path((_, claimant)) = path.map_err(|_| Problem::in_field("user_id", "is not UTF-8"))?;
    input::check_claimant(&claimant)?;
    let drop = find(&api.ctx, id).await?;
    if drop.door() != Door::Api {
        return reply::outcome(Outcome::WrongDoor);
    }
    match engine::look_up(&api.ctx, &drop, &claimant).await? {
        Some(outcome) => reply::outcome(outcome),
        None => Err(Problem::new(
            StatusCode::NOT_FOUND,
            "this user holds no coupon of the drop",
        )),
    }
}

async fn find(ctx: &Ctx, id: DropId) -> Result<CouponDrop, Problem> {
    let drop = store::find(&ctx.db, id).await?;
    drop.ok_or_else(Problem::no_such_drop)
}

/// Read from the path by hand, since the `Path` extractor would allocate for every claim.
fn drop_id(request: &Request) -> Result<DropId, Problem> {
    let id = request.uri().path()[DROPS.len()..].split('/').nth(1);
    id.and_then(|id| id.parse().ok())
        .ok_or_else(Problem::no_such_drop)
}
