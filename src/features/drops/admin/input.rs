//! What an admin entered in a form.

use chrono::NaiveDate;

use crate::{
    clock::Time,
    error::Result,
    features::drops::{
        Period,
        code_list::{Code, CodeListError},
        codes,
        manage::Plan,
    },
    ingress::Form,
    refusal,
    slack::MAX_FILE_BYTES,
    workspace::Ctx,
};

pub async fn plan(ctx: &Ctx, form: &Form) -> Result<Plan> {
    let [from, to] =
        ["shared_from", "shared_to"].map(|field| form.text(field).parse::<NaiveDate>().ok());
    if from.is_some() != to.is_some() {
        return Err(refusal!("drop-half-period").in_field(if from.is_some() {
            "shared_to"
        } else {
            "shared_from"
        }));
    }
    Ok(Plan {
        title: form.text("title").to_owned(),
        quantity: quantity(form),
        opens_at: time(form, "opens_at")?,
        closes_at: time(form, "closes_at")?,
        channel: Some(form.text("channel"))
            .filter(|id| !id.is_empty())
            .map(Into::into),
        period: from.zip(to).map(|(from, to)| Period { from, to }),
        codes: codes(ctx, form).await?,
    })
}

/// Zero, which every change refuses, if it is no whole number.
pub fn quantity(form: &Form) -> i64 {
    form.text("quantity").parse().unwrap_or(0)
}

pub fn time(form: &Form, field: &'static str) -> Result<Option<Time>> {
    let read = |seconds| {
        Time::from_timestamp(seconds, 0).ok_or_else(|| refusal!("error-stale").in_field(field))
    };
    form.timestamp(field).map(read).transpose()
}

pub async fn codes(ctx: &Ctx, form: &Form) -> Result<Option<Vec<Code>>> {
    let Some(file) = form.files("codes").pop() else {
        return Ok(None);
    };
    let bytes = match ctx.slack.download(&file).await {
        Err(error) if error.is_any(&["file_too_large"]) => {
            return Err(codes::explain(CodeListError::TooLarge {
                limit: MAX_FILE_BYTES as usize,
            }));
        }
        downloaded => downloaded?,
    };
    let column = form.text("column").to_owned();
    tokio::task::spawn_blocking(move || codes::from_file(&bytes, Some(&column)))
        .await?
        .map(Some)
}
