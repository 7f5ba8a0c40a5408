use sea_orm::{ConnectionTrait, Database, DatabaseConnection, QueryResult, Statement};

use crate::{assert_contains, assert_lacks, support::*};

async fn query(db: &DatabaseConnection, text: &str) -> Vec<QueryResult> {
    db.query_all_raw(Statement::from_string(db.get_database_backend(), text))
        .await
        .unwrap()
}

/// Every table's name with each of its columns.
pub async fn columns(world: &World) -> Vec<(String, String)> {
    let columns = if world.store.is_embedded() {
        "SELECT t.name, c.name FROM sqlite_master t, pragma_table_info(t.name) c WHERE t.type = 'table'"
    } else {
        "SELECT table_name::text, column_name::text FROM information_schema.columns WHERE table_schema = 'public'"
    };
    let rows = query(
        &Database::connect(&world.store.database_url).await.unwrap(),
        columns,
    )
    .await;
    rows.iter()
        .map(|row| (row.try_get_by(0).unwrap(), row.try_get_by(1).unwrap()))
        .collect()
}

/// The tables in which `needle` stands anywhere in any row.
pub async fn tables_holding(world: &World, needle: &str) -> Vec<String> {
    let db = Database::connect(&world.store.database_url).await.unwrap();
    // PostgreSQL shows bytes in hexadecimal.
    let hex: String = needle.bytes().map(|byte| format!("{byte:02x}")).collect();
    let mut holding = Vec::new();
    for (table, column) in columns(world).await {
        let text = format!("lower(CAST(\"{column}\" AS TEXT))");
        let search = format!(
            "SELECT 1 FROM \"{table}\" WHERE {text} LIKE lower('%{needle}%') OR {text} LIKE '%{hex}%'"
        );
        if !query(&db, &search).await.is_empty() {
            holding.push(table);
        }
    }
    holding.sort();
    holding.dedup();
    holding
}

async fn leave_traces(world: &World, person: &Member) {
    let post = person
        .say(
            &world.channel("dev"),
            "A zanzibar post about how indexes speed up queries",
        )
        .await;
    person.shortcut("archive:bookmark", &post).await;
    world
        .member("reader")
        .shortcut("archive:bookmark", &post)
        .await;
    person
        .command("/til a shared zanzibar note about partial indexes")
        .await;
    person.click("Share").await;
    person.dm("a zanzibar draft").await;
    person.open_home().await;
    person.click("Turn reminders off").await;
    world.settle().await;
    world.at("2027-01-11 09:00").await;
    assert_contains!(world.channel("digest").bot_messages()[0].text(), "zanzibar");
}

async fn assert_erased(world: &World, person: &Member) {
    world.settle().await;
    world.at("2027-01-18 09:00").await;
    assert_eq!(tables_holding(world, "zanzibar").await, [""; 0]);
    assert_eq!(
        tables_holding(world, &person.id().to_string()).await,
        ["audit", "erasures"]
    );
    for channel in ["dev", "digest"] {
        assert_lacks!(
            world
                .channel(channel)
                .bot_messages()
                .iter()
                .map(Message::text)
                .collect::<String>(),
            "zanzibar"
        );
    }
}

#[tokio::test]
async fn a_person_erases_everything_and_reading_history_again_does_not_bring_it_back() {
    let world = World::new().await;
    let mina = world.member("mina");
    leave_traces(&world, &mina).await;

    mina.open_home().await;
    mina.click("Erase my data").await;
    mina.sees_modal("cannot be undone").await;
    mina.submit().await;

    mina.sees_home("has been erased").await;
    assert_erased(&world, &mina).await;
}

#[tokio::test]
async fn an_admin_erases_someone_only_once_they_have_left() {
    let world = World::new().await;
    let admin = world.admin("admin");
    let mina = world.member("mina");
    leave_traces(&world, &mina).await;
    admin.open_home().await;
    admin.click("Admin").await;
    admin.click("People").await;
    admin.click("Erase by member id").await;
    admin.fill("Member id", &mina.id().to_string()).await;

    assert_contains!(admin.submit().await.body, "still in the workspace");
    mina.update(|person| person.deactivated = true).await;
    assert_contains!(admin.submit().await.body, "has been erased");

    assert_erased(&world, &mina).await;
}
