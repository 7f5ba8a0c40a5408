//! Calls to addresses that Slack hands us: files and response URLs.

use serde::Deserialize;
use serde_json::json;
use slack_morphism::{errors::SlackClientError, prelude::*};
use url::Url;

use super::{
    Content, File, Slack, SlackError, SlackResult,
    connector::{FILE_TIMEOUT, send, transport_error},
};
use crate::ids::FileId;

/// Files pass through memory, so larger ones are not carried.
pub const MAX_FILE_BYTES: u64 = 20 * 1024 * 1024;

impl Slack {
    /// Answers a click or command privately. With `replace`, the answer takes the clicked message's
    /// place.
    pub async fn respond(
        &self,
        url: &SlackResponseUrl,
        content: &Content,
        replace: bool,
    ) -> SlackResult<()> {
        let body = json!({
            "response_type": "ephemeral",
            "replace_original": replace,
            "text": content.text,
            "blocks": content.blocks,
        });
        let request = self
            .connector()
            .http
            .post(self.trusted(url.0.as_str())?)
            .json(&body);
        self.observe("response_url", send(request).await.map(drop))
    }

    pub async fn file(&self, id: &FileId) -> SlackResult<File> {
        #[derive(Deserialize)]
        struct WithFile {
            file: File,
        }
        Ok(self
            .get::<WithFile>("files.info", &[("file", Some(&id.0))])
            .await?
            .file)
    }

    pub async fn download(&self, file: &File) -> SlackResult<Vec<u8>> {
        let too_large = || SlackError::Rejected("file_too_large".into());
        let url = file
            .url_private_download
            .as_deref()
            .ok_or_else(|| SlackError::Rejected("file_not_found".into()))?;
        if file.size > MAX_FILE_BYTES {
            return Err(too_large());
        }
        let token = self.token.as_ref().map_or("", |token| &token.token_value.0);
        let request = self
            .connector()
            .http
            .get(self.trusted(url)?)
            .bearer_auth(token)
            .timeout(FILE_TIMEOUT);
        let mut response = match send(request).await {
            // A redirect leads to Slack's sign-in page.
            Err(SlackClientError::HttpError(http))
                if matches!(http.status_code.as_u16(), 300..=399 | 401 | 403 | 404 | 410) =>
            {
                return Err(SlackError::Rejected("file_not_found".into()));
            }
            answer => self.observe("download", answer)?,
        };
        let mut bytes = Vec::new();
        while let Some(chunk) = response.chunk().await.map_err(transport_error)? {
            bytes.extend_from_slice(&chunk);
            if bytes.len() as u64 > MAX_FILE_BYTES {
                return Err(too_large());
            }
        }
        Ok(bytes)
    }

    /// Hands Slack the bytes. Nobody sees them before [`Slack::share_file`], so repeating this is
    /// harmless.
    pub async fn stage_upload(&self, name: &str, bytes: Vec<u8>) -> SlackResult<FileId> {
        let session = self.session()?;
        let request = SlackApiFilesGetUploadUrlExternalRequest::new(name.to_owned(), bytes.len());
        let slot = self.observe(
            "files.getUploadURLExternal",
            session.get_upload_url_external(&request).await,
        )?;
        self.trusted(slot.upload_url.0.as_str())?;
        let upload = SlackApiFilesUploadViaUrlRequest::new(
            slot.upload_url,
            bytes,
            "application/octet-stream".into(),
        );
        self.observe("upload", session.files_upload_via_url(&upload).await)?;
        Ok(slot.file_id.into())
    }

    /// A file that is already gone counts as deleted.
    pub async fn delete_file(&self, file: &FileId) -> SlackResult<()> {
        match self.act("files.delete", &json!({ "file": file })).await {
            Err(error) if error.is_any(&["file_not_found", "file_deleted"]) => Ok(()),
            outcome => outcome,
        }
    }

    /// An external file can name any address, and the token must go to Slack alone.
    fn trusted(&self, url: &str) -> SlackResult<Url> {
        let is_slack = |url: &Url| serves_files_or_responses(&self.connector().api, url);
        Url::parse(url)
            .ok()
            .filter(is_slack)
            .ok_or_else(|| SlackError::Rejected("address_outside_slack".into()))
    }
}

/// GovSlack is a separate Slack, with every host under a domain of its own.
pub(super) fn domain_of(api: &Url) -> &'static str {
    let is_gov = api
        .domain()
        .is_some_and(|host| host == "slack-gov.com" || host.ends_with(".slack-gov.com"));
    if is_gov {
        ".slack-gov.com"
    } else {
        ".slack.com"
    }
}

fn serves_files_or_responses(api: &Url, url: &Url) -> bool {
    let service = url
        .domain()
        .and_then(|host| host.strip_suffix(domain_of(api)));
    let is_secure = url.scheme() == "https" && api.scheme() == "https";
    url.origin() == api.origin() || (matches!(service, Some("files" | "hooks")) && is_secure)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_slack_trusts_only_its_own_hosts() {
        let trusts = |api: &str, url: &str| {
            serves_files_or_responses(&api.parse().unwrap(), &url.parse().unwrap())
        };
        for (ours, other) in [
            ("slack.com", "slack-gov.com"),
            ("slack-gov.com", "slack.com"),
        ] {
            let api = format!("https://{ours}/api");
            for service in ["files", "hooks"] {
                assert!(trusts(&api, &format!("https://{service}.{ours}/a")));
                assert!(!trusts(&api, &format!("http://{service}.{ours}/a")));
                assert!(!trusts(&api, &format!("https://{service}.{other}/a")));
                assert!(!trusts(
                    &api,
                    &format!("https://{service}.{ours}.example/a")
                ));
            }
        }
    }
}
