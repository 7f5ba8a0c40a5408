//! A database of a test's own.

use sea_orm::{ConnectionTrait, Database};
use url::Url;

#[derive(Clone, Debug)]
pub struct Store {
    pub database_url: String,
    pub redis_url: Option<String>,
}

impl Store {
    /// The one that `TEST_STORE` names; the embedded one when the tests run without `scripts/test`.
    pub async fn chosen(folder: &std::path::Path) -> Self {
        let on_postgres = std::env::var("TEST_DATABASE_URL").is_ok()
            && std::env::var("TEST_STORE").as_deref() != Ok("embedded");
        if on_postgres {
            Self::postgres().await
        } else {
            Self::embedded(folder)
        }
    }

    pub fn embedded(folder: &std::path::Path) -> Self {
        Self {
            database_url: format!("sqlite://{}", folder.join("tilbot.db").display()),
            redis_url: None,
        }
    }

    /// Redis is shared: each database keeps its keys under its own prefix. A test that flushes
    /// starts its own.
    pub async fn postgres() -> Self {
        let variable = |name| {
            std::env::var(name).unwrap_or_else(|_| panic!("{name} is not set; run scripts/test"))
        };
        Self::on(
            &variable("TEST_DATABASE_URL"),
            Some(variable("TEST_REDIS_URL")),
        )
        .await
    }

    /// A new, empty database on the server at `admin_url`.
    pub async fn on(admin_url: &str, redis_url: Option<String>) -> Self {
        let name = format!("test_{:x}", rand::random::<u64>());
        let admin = Database::connect(admin_url).await.unwrap();
        admin
            .execute_unprepared(&format!("CREATE DATABASE {name}"))
            .await
            .unwrap();
        admin.close().await.unwrap();
        let mut url = Url::parse(admin_url).unwrap();
        url.set_path(&name);
        Self {
            database_url: url.into(),
            redis_url,
        }
    }

    pub fn is_embedded(&self) -> bool {
        self.database_url.starts_with("sqlite:")
    }
}
