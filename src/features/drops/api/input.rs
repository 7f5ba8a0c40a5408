//! Request bodies, and errors that name the field.

use std::borrow::Cow;

use axum::http::StatusCode;
use chrono::DateTime;
use serde::Deserialize;

use super::reply::Problem;
use crate::{
    clock::Time,
    features::drops::{codes, manage::Plan},
    workspace::channels,
};

const MAX_USER_ID_CHARS: usize = 128;

/// Unknown fields are refused, because a misspelt `closes_at` must not make a drop that never
/// closes.
#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "an object")]
struct NewDrop {
    title: Option<String>,
    quantity: Option<i64>,
    opens_at: Option<String>,
    closes_at: Option<String>,
    channel: Option<String>,
    codes: Option<Vec<String>>,
}

#[derive(Deserialize)]
#[serde(expecting = "an object")]
struct Claim<'a> {
    #[serde(borrow)]
    user_id: Option<UserId<'a>>,
}

/// Borrowed from the body where it can be. Serde does not borrow a `Cow` inside an `Option`.
#[derive(Deserialize)]
#[serde(transparent)]
struct UserId<'a>(#[serde(borrow)] Cow<'a, str>);

pub(super) fn plan(body: &[u8]) -> Result<Plan, Problem> {
    let new: NewDrop = read(body)?;
    let channel = |id: String| channels::parse_id(&id).map_err(|error| error.in_field("channel"));
    Ok(Plan {
        title: required("title", new.title)?,
        quantity: required("quantity", new.quantity)?,
        opens_at: time("opens_at", new.opens_at)?,
        closes_at: time("closes_at", new.closes_at)?,
        channel: new.channel.map(channel).transpose()?,
        period: None,
        codes: new.codes.map(codes::from_strings).transpose()?,
    })
}

pub(super) fn claimant(body: &[u8]) -> Result<Cow<'_, str>, Problem> {
    let UserId(user) = required("user_id", read::<Claim<'_>>(body)?.user_id)?;
    check_claimant(&user).map(|()| user)
}

pub(super) fn check_claimant(user: &str) -> Result<(), Problem> {
    if user.trim().is_empty()
        || user.chars().count() > MAX_USER_ID_CHARS
        || user.contains(char::is_control)
    {
        let rule =
            format!("must be 1 to {MAX_USER_ID_CHARS} characters, with no control character");
        return Err(Problem::in_field("user_id", &rule));
    }
    Ok(())
}

fn read<'a, T: Deserialize<'a>>(body: &'a [u8]) -> Result<T, Problem> {
    // Serde would take an array for the fields in their order.
    if !body.trim_ascii_start().starts_with(b"{") {
        return Err(Problem::new(
            StatusCode::BAD_REQUEST,
            "the body must be a JSON object",
        ));
    }
    serde_json::from_slice(body).map_err(|error| explain::<T>(body, &error))
}

/// Reads a bad body again to find the field. Keeping track of the path allocates, so good bodies
/// are read without it.
fn explain<'a, T: Deserialize<'a>>(body: &'a [u8], error: &serde_json::Error) -> Problem {
    let mut json = serde_json::Deserializer::from_slice(body);
    match serde_path_to_error::deserialize::<_, T>(&mut json) {
        Err(located) if error.is_data() => {
            Problem::in_field(&located.path().to_string(), &error.to_string())
        }
        _ => Problem::new(
            StatusCode::BAD_REQUEST,
            &format!("the body is not JSON: {error}"),
        ),
    }
}

fn required<T>(field: &str, value: Option<T>) -> Result<T, Problem> {
    value.ok_or_else(|| Problem::in_field(field, "is required"))
}

fn time(field: &str, text: Option<String>) -> Result<Option<Time>, Problem> {
    let parsed = text.map(|text| DateTime::parse_from_rfc3339(&text).map(Time::from));
    parsed.transpose().map_err(|_| {
        Problem::in_field(
            field,
            "is not an RFC 3339 time such as 2027-01-08T19:00:00+09:00",
        )
    })
}
