//! Connections and secrets, from the environment. Everything else is a setting, kept in SQL.

use std::{fmt, net::SocketAddr, path::PathBuf, str::FromStr, time::Duration};

use secrecy::{ExposeSecret, SecretString};
use url::{Host, Url};

use crate::ids::UserId;

const MIN_API_TOKEN_CHARS: usize = 8;

#[derive(Clone, Debug)]
pub struct Config {
    pub bot_token: Option<SecretString>,
    pub signing_secret: Option<SecretString>,
    pub app_token: Option<SecretString>,
    pub slack_api: Url,
    pub database_url: SecretString,
    pub redis_url: Option<SecretString>,
    /// PEM certificates to trust for `rediss://`, in place of the system's.
    pub redis_ca: Option<String>,
    pub listen: SocketAddr,
    pub ops_listen: SocketAddr,
    pub region: String,
    pub api_token: Option<SecretString>,
    pub admins: Vec<UserId>,
    /// How long to keep serving after readiness fails, while load balancers notice.
    pub drain_wait: Duration,
    /// Where search indexes are kept. Unset, the search feature chooses a folder.
    pub index_dir: Option<PathBuf>,
    /// The embedding model's folder. Unset, search goes by words alone.
    pub model_dir: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Serve,
    /// Commands work on the database alone, so they need nothing of Slack's.
    Command,
}

/// Everything wrong with the environment. No value is quoted: a secret may sit in the wrong
/// variable.
#[derive(Debug, thiserror::Error)]
pub struct Problems(pub Vec<String>);

impl fmt::Display for Problems {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the configuration is invalid:")?;
        self.0
            .iter()
            .try_for_each(|problem| write!(f, "\n  - {problem}"))
    }
}

impl Config {
    pub fn from_env(purpose: Purpose) -> Result<Self, Problems> {
        Self::read(purpose, &|name| std::env::var(name).ok())
    }

    pub fn read(
        purpose: Purpose,
        variable: &dyn Fn(&str) -> Option<String>,
    ) -> Result<Self, Problems> {
        let (config, problems) = Self::survey(purpose, variable);
        if problems.is_empty() {
            Ok(config)
        } else {
            Err(Problems(problems))
        }
    }

    /// Whatever could be read, and what is wrong with it.
    pub fn survey(
        purpose: Purpose,
        variable: &dyn Fn(&str) -> Option<String>,
    ) -> (Self, Vec<String>) {
        let mut env = Reader {
            variable,
            problems: Vec::new(),
        };
        let in_kubernetes = env.get("KUBERNETES_SERVICE_HOST").is_some();
        let redis_url = env.redis_url();
        let loopback = |port| SocketAddr::from(([127, 0, 0, 1], port));
        let drain_seconds = env.parsed("TILBOT_DRAIN_SECONDS", "a whole number of seconds");
        let config = Self {
            bot_token: env.secret("SLACK_BOT_TOKEN"),
            signing_secret: env.secret("SLACK_SIGNING_SECRET"),
            app_token: env.secret("SLACK_APP_TOKEN"),
            slack_api: env.slack_api(),
            database_url: env.database_url(in_kubernetes || redis_url.is_some()),
            redis_url,
            redis_ca: env.file("TILBOT_REDIS_CA_FILE"),
            listen: env
                .parsed("TILBOT_LISTEN", "an address such as 0.0.0.0:3000")
                .unwrap_or(loopback(3000)),
            ops_listen: env
                .parsed("TILBOT_OPS_LISTEN", "an address such as 0.0.0.0:9090")
                .unwrap_or(loopback(9090)),
            region: env.get("TILBOT_REGION").unwrap_or_else(|| "local".into()),
            api_token: env.secret("TILBOT_API_TOKEN"),
            admins: env.admins(),
            index_dir: env.get("TILBOT_INDEX_DIR").map(PathBuf::from),
            model_dir: env.get("TILBOT_MODEL_DIR").map(PathBuf::from),
            drain_wait: Duration::from_secs(drain_seconds.unwrap_or(if in_kubernetes {
                5
            } else {
                0
            })),
        };
        if purpose == Purpose::Serve {
            config.check_for_serving(&mut env.problems);
        }
        (config, env.problems)
    }

    fn check_for_serving(&self, problems: &mut Vec<String>) {
        let lacks = |token: &Option<SecretString>, prefix| {
            token
                .as_ref()
                .is_some_and(|token| !token.expose_secret().starts_with(prefix))
        };
        let checks = [
            (
                self.bot_token.is_none(),
                "SLACK_BOT_TOKEN is not set. Create an app at https://api.slack.com/apps from the output of \
                 `tilbot manifest`, install it, and copy its Bot User OAuth Token. To look around first, run \
                 `tilbot demo`.",
            ),
            (
                lacks(&self.bot_token, "xoxb-"),
                "SLACK_BOT_TOKEN must be a bot token, which starts with xoxb-.",
            ),
            (
                lacks(&self.app_token, "xapp-"),
                "SLACK_APP_TOKEN must be an app-level token, which starts with xapp-.",
            ),
            (
                self.signing_secret.is_none() && self.app_token.is_none(),
                "Set SLACK_SIGNING_SECRET to take Slack's requests over HTTP, or SLACK_APP_TOKEN for Socket Mode.",
            ),
            (
                self.api_token
                    .as_ref()
                    .is_some_and(|token| token.expose_secret().len() < MIN_API_TOKEN_CHARS),
                "TILBOT_API_TOKEN is short enough to guess. Make one with `openssl rand -hex 32`.",
            ),
            (
                self.listen == self.ops_listen && self.listen.port() != 0,
                "TILBOT_LISTEN and TILBOT_OPS_LISTEN must differ.",
            ),
        ];
        problems.extend(
            checks
                .into_iter()
                .filter(|(failed, _)| *failed)
                .map(|(_, problem)| problem.to_owned()),
        );
    }
}

struct Reader<'a> {
    variable: &'a dyn Fn(&str) -> Option<String>,
    problems: Vec<String>,
}

impl Reader<'_> {
    fn get(&self, name: &str) -> Option<String> {
        (self.variable)(name)
            .map(|value| value.trim().to_owned())
            .filter(|value| !value.is_empty())
    }

    fn require(&mut self, holds: bool, problem: impl Into<String>) {
        if !holds {
            self.problems.push(problem.into());
        }
    }

    fn parsed<T: FromStr>(&mut self, name: &str, expected: &str) -> Option<T> {
        let parsed = self.get(name)?.parse().ok();
        self.require(parsed.is_some(), format!("{name} must be {expected}."));
        parsed
    }

    fn file(&mut self, name: &str) -> Option<String> {
        std::fs::read_to_string(self.get(name)?)
            .map_err(|error| {
                self.problems
                    .push(format!("{name} names a file that cannot be read: {error}."))
            })
            .ok()
    }

    /// `NAME`, or the contents of the mounted file that `NAME_FILE` names.
    fn secret(&mut self, name: &str) -> Option<SecretString> {
        let direct = self.get(name);
        let mounted = self.file(&format!("{name}_FILE"));
        let mounted = mounted
            .map(|secret| secret.trim().to_owned())
            .filter(|secret| !secret.is_empty());
        self.require(
            direct.is_none() || mounted.is_none(),
            format!("Set {name} or {name}_FILE, not both."),
        );
        direct.or(mounted).map(SecretString::from)
    }

    fn slack_api(&mut self) -> Url {
        let slack = || Url::parse("https://slack.com/api").expect("a valid URL");
        let url: Url = self.parsed("SLACK_API_URL", "a URL").unwrap_or_else(slack);
        let loopback = match url.host() {
            Some(Host::Ipv4(address)) => address.is_loopback(),
            Some(Host::Ipv6(address)) => address.is_loopback(),
            other => other == Some(Host::Domain("localhost")),
        };
        let safe = url.scheme() == "https" || (url.scheme() == "http" && loopback);
        self.require(
            safe,
            "SLACK_API_URL must use https; plain http is only for loopback.",
        );
        url
    }

    fn redis_url(&mut self) -> Option<SecretString> {
        let url = self.secret("REDIS_URL")?;
        let valid = redis::parse_redis_url(url.expose_secret()).is_some();
        self.require(
            valid,
            "REDIS_URL must be a URL that starts with redis:// or rediss://.",
        );
        Some(url)
    }

    fn database_url(&mut self, several_pods: bool) -> SecretString {
        if let Some(url) = self.secret("DATABASE_URL") {
            let valid = Url::parse(url.expose_secret())
                .is_ok_and(|url| matches!(url.scheme(), "postgres" | "postgresql" | "sqlite"));
            self.require(
                valid,
                "DATABASE_URL must be a URL that starts with postgres:// or sqlite://.",
            );
            return url;
        }
        self.require(
            !several_pods,
            "DATABASE_URL is required inside Kubernetes and with REDIS_URL: otherwise each pod would keep a file of \
             its own.",
        );
        let folder = dirs::data_dir();
        self.require(
            folder.is_some() || several_pods,
            "Set DATABASE_URL: this user has no data folder.",
        );
        let file = folder.unwrap_or_default().join("tilbot").join("tilbot.db");
        format!("sqlite://{}", file.display()).into()
    }

    fn admins(&mut self) -> Vec<UserId> {
        let list = self.get("TILBOT_ADMINS").unwrap_or_default();
        let ids = parse_ids(&list, "UW");
        self.require(
            ids.is_ok(),
            "TILBOT_ADMINS must list member ids such as U012AB3CD, separated by commas.",
        );
        ids.unwrap_or_default()
    }
}

/// Slack ids that begin with one of `initials`, separated by commas or spaces. Fails with the first
/// that is none.
pub fn parse_ids<'a, T: From<String> + PartialEq>(
    list: &'a str,
    initials: &str,
) -> Result<Vec<T>, &'a str> {
    let mut ids = Vec::new();
    for word in list.split([',', ' ']).filter(|word| !word.is_empty()) {
        let spelled = word
            .bytes()
            .all(|byte| byte.is_ascii_uppercase() || byte.is_ascii_digit());
        if !spelled || word.len() < 2 || !initials.contains(&word[..1]) {
            return Err(word);
        }
        let id = T::from(word.to_owned());
        if !ids.contains(&id) {
            ids.push(id);
        }
    }
    Ok(ids)
}

#[cfg(test)]
mod tests {
    use super::*;

    const SLACK: [(&str, &str); 2] = [("SLACK_BOT_TOKEN", "xoxb-1"), ("SLACK_SIGNING_SECRET", "s")];

    fn serve_with(variables: &[(&str, &str)]) -> Result<Config, Problems> {
        let find = |name: &str| {
            variables
                .iter()
                .find(|(key, _)| *key == name)
                .map(|(_, value)| value.to_string())
        };
        Config::read(Purpose::Serve, &find)
    }

    #[test]
    fn every_problem_is_listed_and_no_value_is_printed() {
        let names = [
            "SLACK_BOT_TOKEN",
            "SLACK_APP_TOKEN",
            "DATABASE_URL",
            "REDIS_URL",
            "TILBOT_LISTEN",
            "TILBOT_ADMINS",
        ];
        let report = serve_with(&names.map(|name| (name, "hunter2")))
            .unwrap_err()
            .to_string();
        assert!(names.iter().all(|name| report.contains(name)), "{report}");
        assert!(!report.contains("hunter2"));
    }

    #[test]
    fn several_pods_never_get_a_file_each() {
        for hint in [
            ("KUBERNETES_SERVICE_HOST", "api"),
            ("REDIS_URL", "redis://localhost"),
        ] {
            let report = serve_with(&[SLACK[0], SLACK[1], hint, ("DATABASE_URL", "")])
                .unwrap_err()
                .to_string();
            assert!(report.contains("DATABASE_URL is required"), "{report}");
        }
        assert!(
            serve_with(&SLACK)
                .unwrap()
                .database_url
                .expose_secret()
                .ends_with("tilbot.db")
        );
    }

    #[test]
    fn plain_http_is_only_for_loopback() {
        assert!(serve_with(&[SLACK[0], SLACK[1], ("SLACK_API_URL", "http://[::1]:9/api")]).is_ok());
        assert!(
            serve_with(&[
                SLACK[0],
                SLACK[1],
                ("SLACK_API_URL", "http://slack.example/api")
            ])
            .is_err()
        );
    }

    #[test]
    fn a_secret_can_be_a_mounted_file() {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, "xoxb-mounted\n").unwrap();
        let config = serve_with(&[
            SLACK[1],
            ("SLACK_BOT_TOKEN_FILE", file.path().to_str().unwrap()),
        ])
        .unwrap();
        assert_eq!(config.bot_token.unwrap().expose_secret(), "xoxb-mounted");
    }
}
