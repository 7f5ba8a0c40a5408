use super::Output;
use crate::{
    app::doctor::{self, Finding, Verdict},
    error::{Error, Result},
};

pub async fn run(out: Output) -> Result<()> {
    let findings = doctor::examine().await;
    out.either(
        &findings,
        &findings.iter().map(lines).collect::<Vec<_>>().join("\n"),
    )?;
    match findings
        .iter()
        .filter(|finding| finding.status == Verdict::Failed)
        .count()
    {
        0 => Ok(()),
        failed => Err(Error::fault(format!(
            "{failed} of {} checks failed",
            findings.len()
        ))),
    }
}

fn lines(
    Finding {
        check,
        status,
        finding,
        fix,
    }: &Finding,
) -> String {
    let fix = fix
        .as_ref()
        .map(|fix| format!("\n{:22}Fix: {fix}", ""))
        .unwrap_or_default();
    format!("{status:<9}{check:<13}{finding}{fix}")
}
