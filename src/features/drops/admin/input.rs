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
    let period = period(form)?;
    Ok(Plan {
        title: form.text("title").to_owned(),
        quantity: quantity(form),
        opens_at: time(form, "opens_at")?,
        closes_at: time(form, "closes_at")?,
        channel: Some(form.text("channel"))
            .filter(|id| !id.is_empty())
            .map(Into::into),
        period,
        codes: codes(ctx, form).await?,
    })
}

fn period(form: &Form) -> Result<Option<Period>> {
    let day = |field| form.text(field).parse::<NaiveDate>().ok();
    match (day("shared_from"), day("shared_to")) {
        (Some(from), Some(to)) => Ok(Some(Period { from, to })),
        (Some(_), None) => Err(refusal!("drop-half-period").in_field("shared_to")),
        (None, Some(_)) => Err(refusal!("drop-half-period").in_field("shared_from")),
        (None, None) => Ok(None),
    }
}

/// Anything but a whole number is read as zero, which every change refuses.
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
