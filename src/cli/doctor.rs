use super::Output;
use crate::{
    app::doctor::{self, Finding, Verdict},
    error::{Error, Result},
};

pub async fn run(out: Output) -> Result<()> {
    let findings = doctor::examine().await;
    let lines: Vec<String> = findings.iter().map(describe).collect();
    out.either(&findings, &lines.join("\n"))?;
    let failed = findings
        .iter()
        .filter(|finding| finding.status == Verdict::Failed)
        .count();
    if failed > 0 {
        let total = findings.len();
        return Err(Error::fault(format!("{failed} of {total} checks failed")));
    }
    Ok(())
}

/// Three columns, with the fix on a second line under the third.
fn describe(finding: &Finding) -> String {
    let Finding { status, check, .. } = finding;
    let line = format!("{status:<9}{check:<13}{}", finding.finding);
    match &finding.fix {
        Some(fix) => format!("{line}\n{:22}Fix: {fix}", ""),
        None => line,
    }
}
