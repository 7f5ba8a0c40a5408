//! The bearer token that every request to the API must carry.

use std::sync::Arc;

use axum::{
    Router,
    extract::FromRequestParts,
    http::{StatusCode, header, request::Parts},
    middleware,
};
use secrecy::{ExposeSecret, SecretString};
use subtle::ConstantTimeEq;

use super::reply::Problem;

const SCHEME: &[u8] = b"bearer ";

/// Puts every route behind the token. The check comes before the body is read.
pub(super) fn require_token(routes: Router, token: SecretString) -> Router {
    let layer = middleware::from_extractor_with_state::<Authenticated, _>(Arc::new(token));
    routes.route_layer(layer)
}

struct Authenticated;

impl FromRequestParts<Arc<SecretString>> for Authenticated {
    type Rejection = Problem;

    async fn from_request_parts(
        request: &mut Parts,
        token: &Arc<SecretString>,
    ) -> Result<Self, Problem> {
        let expected = token.expose_secret().as_bytes();
        match bearer_token(request) {
            Some(given) if given.ct_eq(expected).into() => Ok(Self),
            _ => Err(Problem::new(
                StatusCode::UNAUTHORIZED,
                "the bearer token is missing or wrong",
            )),
        }
    }
}

fn bearer_token(request: &Parts) -> Option<&[u8]> {
    let value = request.headers.get(header::AUTHORIZATION)?;
    let (scheme, token) = value.as_bytes().split_at_checked(SCHEME.len())?;
    scheme.eq_ignore_ascii_case(SCHEME).then_some(token)
}

#[cfg(test)]
mod tests {
    use axum::{body::Body, http::Request, routing::get};
    use hyper::service::Service;
    use hyper_util::service::TowerToHyperService;

    use super::*;

    async fn status(routes: &Router, path: &str, authorization: Option<&str>) -> u16 {
        let mut request = Request::get(path);
        if let Some(value) = authorization {
            request = request.header(header::AUTHORIZATION, value);
        }
        let service = TowerToHyperService::new(routes.clone());
        let response = service.call(request.body(Body::empty()).unwrap()).await;
        response.unwrap().status().as_u16()
    }

    #[tokio::test]
    async fn a_route_that_checks_nothing_itself_is_closed() {
        let careless = Router::new().route("/new", get(async || "codes"));

        let routes = require_token(careless, "sesame".into());

        let wrong = [
            "",
            "Bearer ",
            "Bearer sesam",
            "Bearer sesame2",
            "Digest sesame",
            "sesame",
        ];
        assert_eq!(status(&routes, "/new", None).await, 401);
        for value in wrong {
            assert_eq!(status(&routes, "/new", Some(value)).await, 401, "{value}");
        }
        for value in ["Bearer sesame", "bearer sesame"] {
            assert_eq!(status(&routes, "/new", Some(value)).await, 200, "{value}");
        }
    }

    #[tokio::test]
    async fn the_rest_of_the_public_port_needs_no_token() {
        let api = require_token(
            Router::new().route("/new", get(async || "")),
            "sesame".into(),
        );

        let routes = Router::new().route("/other", get(async || "")).merge(api);

        assert_eq!(status(&routes, "/other", None).await, 200);
        assert_eq!(status(&routes, "/nowhere", None).await, 404);
    }
}
