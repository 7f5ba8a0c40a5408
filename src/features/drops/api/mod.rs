//! `/api/v1`, for services that hand coupons to their own customers. `openapi.json` describes it.

mod input;
mod reply;

use std::sync::Arc;

use axum::{
    Json, Router,
    extract::{Path, Request, State, rejection::PathRejection},
    http::{HeaderMap, StatusCode, header},
    response::{IntoResponse, Response},
    routing::{any, get, post},
};
use reply::Problem;
use secrecy::{ExposeSecret, SecretString};
use subtle::ConstantTimeEq;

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
    token: SecretString,
}

pub(super) fn routes(ctx: &Ctx) -> Router {
    let Some(token) = ctx.config.api_token.clone() else {
        let off = async || {
            Problem::new(
                StatusCode::NOT_FOUND,
                "the API is off; set TILBOT_API_TOKEN",
            )
        };
        return Router::new().route("/api/v1/{*rest}", any(off));
    };
    Router::new()
        .route("/api/v1/openapi.json", get(describe))
        .route(DROPS, post(create))
        .route("/api/v1/drops/{id}", get(show))
        .route("/api/v1/drops/{id}/claims", post(claim))
        .route("/api/v1/drops/{id}/claims/{user_id}", get(look_up))
        .with_state(Arc::new(Api {
            ctx: ctx.clone(),
            engine: ctx.part(),
            token,
        }))
}

impl Api {
    /// Called by each handler, since a layer would cost every claim several allocations.
    fn authorise(&self, headers: &HeaderMap) -> Result<(), Problem> {
        let given = headers
            .get(header::AUTHORIZATION)
            .and_then(|value| value.as_bytes().split_at_checked(7));
        let is_right = given.is_some_and(|(scheme, token)| {
            scheme.eq_ignore_ascii_case(b"bearer ")
                && token.ct_eq(self.token.expose_secret().as_bytes()).into()
        });
        if is_right {
            Ok(())
        } else {
            Err(Problem::new(
                StatusCode::UNAUTHORIZED,
                "the bearer token is missing or wrong",
            ))
        }
    }

    async fn find(&self, id: DropId) -> Result<CouponDrop, Problem> {
        store::find(&self.ctx.db, id)
            .await?
            .ok_or_else(Problem::no_such_drop)
    }
}

/// Read from the path by hand, since the extractor would allocate for it.
fn drop_id(request: &Request) -> Result<DropId, Problem> {
    let id = request.uri().path()[DROPS.len()..].split('/').nth(1);
    id.and_then(|id| id.parse().ok())
        .ok_or_else(Problem::no_such_drop)
}

async fn describe(State(api): State<Arc<Api>>, request: Request) -> Reply {
    api.authorise(request.headers())?;
    Ok(reply::json(StatusCode::OK, DESCRIPTION))
}

async fn create(State(api): State<Arc<Api>>, request: Request) -> Reply {
    api.authorise(request.headers())?;
    let plan = input::plan(&Upload::read(request.into_body(), code_list::MAX_BYTES).await?)?;
    let drop = manage::create(&api.ctx, &Actor::Api, DropId::random(), &plan).await?;
    Ok((
        StatusCode::CREATED,
        [(header::LOCATION, format!("{DROPS}/{}", drop.id))],
        Json(drop.summary()),
    )
        .into_response())
}

async fn show(State(api): State<Arc<Api>>, request: Request) -> Reply {
    api.authorise(request.headers())?;
    let id = drop_id(&request)?;
    Ok(Json(api.find(id).await?.summary()).into_response())
}

async fn claim(State(api): State<Arc<Api>>, request: Request) -> Reply {
    api.authorise(request.headers())?;
    let id = drop_id(&request)?;
    let body = Upload::read(request.into_body(), MAX_CLAIM_BYTES).await?;
    let user = input::claimant(&body)?;
    reply::outcome(
        api.engine
            .claim(&api.ctx, id, Door::Api, &user)
            .await
            .outcome,
    )
}

async fn look_up(
    State(api): State<Arc<Api>>,
    path: Result<Path<(String, String)>, PathRejection>,
    request: Request,
) -> Reply {
    api.authorise(request.headers())?;
    let id = drop_id(&request)?;
    let Path((_, user)) = path.map_err(|_| Problem::in_field("user_id", "is not UTF-8"))?;
    input::check_claimant(&user)?;
    let drop = api.find(id).await?;
    if drop.door() != Door::Api {
        return reply::outcome(Outcome::WrongDoor);
    }
    let outcome = engine::look_up(&api.ctx, &drop, &user).await?;
    reply::outcome(outcome.ok_or_else(|| {
        Problem::new(
            StatusCode::NOT_FOUND,
            "this user holds no coupon of the drop",
        )
    })?)
}
