use sea_orm::{ConnectionTrait, Database, DatabaseConnection, QueryResult, Statement};

use crate::{assert_contains, assert_lacks, posts::share_a_note, support::*};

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

#[tokio::test]
async fn the_daily_search_for_admins_leaves_out_an_erased_one_until_they_come_back() {
    let world = World::new().await;
    let [erased, _] = ["zanzibar", "quokka"].map(|name| world.admin(name));
    erased.open_home().await;
    let id = erased.id().to_string();
    world.cli(&["erase", "--user", &id, "--yes"]).await.ok();

    world.at("2027-01-07 04:43").await;
    assert_eq!(tables_holding(&world, "quokka").await, ["people"]);
    assert_eq!(tables_holding(&world, "zanzibar").await, [""; 0]);

    erased.open_home().await;
    world.at("2027-01-08 04:43").await;
    let admins = sql!("SELECT count(*) FROM people WHERE role = 'admin'");
    assert_eq!(world.count(admins).await, 2);
}

fn refuse(world: &World, method: &str) {
    let refusal = Fault::Fail(Failure::Error("restricted_action"));
    world.slack.on(method).always().inject(refusal);
}

async fn parked(world: &World) -> i64 {
    let query = sql!("SELECT count(*) FROM outbox WHERE state = 'parked'");
    world.count(query).await
}

async fn delete_the_note(world: &World, author: &Member) {
    author.open_home().await;
    author.on_home().click("Delete").await;
    author.sees_modal("deletes the note for good").await;
    author.submit().await;
    world.settle().await;
}

#[tokio::test]
async fn deleting_a_note_cancels_its_parked_export_and_notice_and_nobody_elses() {
    let world = World::new().await;
    let [mina, joon] = ["mina", "joon"].map(|name| world.member(name));
    let copy = share_a_note(&world, &mina, "Log in with zanzibar").await;
    joon.command("/til Another note").await;
    refuse(&world, "chat.postMessage");
    refuse(&world, "files.completeUploadExternal");
    world
        .cli(&["digest", "remove", copy.permalink()])
        .await
        .ok();
    for author in [&mina, &joon] {
        author.open_home().await;
        author.on_home().click("Export my notes").await;
        author.close_modal().await;
    }
    world.settle().await;
    assert_eq!(parked(&world).await, 3);

    delete_the_note(&world, &mina).await;

    assert_eq!(parked(&world).await, 1);
    let files = sql!("SELECT count(*) FROM outbox WHERE attachment IS NOT NULL");
    assert_eq!(world.count(files).await, 1);
    assert_eq!(tables_holding(&world, "zanzibar").await, [""; 0]);
}

#[tokio::test]
async fn a_reminder_that_is_parked_after_its_draft_was_discarded_loses_its_text() {
    let world = World::new().await;
    let mina = world.member("mina");
    mina.dm("Log in with zanzibar").await;
    let card = mina.sees_dm("This is now a draft").await;
    world.settle().await;
    let limit = Fault::Fail(Failure::RateLimited(60));
    world.slack.on("chat.postMessage").inject(limit);
    refuse(&world, "chat.postMessage");
    world.at("2027-01-08 19:00").await;
    mina.on(&card).click("Discard").await;
    world.at("2027-01-08 19:05").await;
    assert_eq!(tables_holding(&world, "zanzibar").await, ["outbox"]);
    assert_eq!(parked(&world).await, 1);

    world.at("2027-01-08 19:17").await;

    assert_eq!(tables_holding(&world, "zanzibar").await, [""; 0]);
}

#[tokio::test]
async fn posts_and_bookmarks_are_erased_beyond_one_batch() {
    let world = World::new().await;
    let mina = world.member("mina").id().to_string();
    let numbers = "WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 5001)";
    let bookmarks =
        "INSERT INTO bookmarks (id, owner, author, channel, ts, saved_at, decided_at, body)";
    for insert in [
        format!(
            "INSERT INTO posts (id, channel, ts, state, posted_at, stored_at, author, body)
             SELECT i, 'C1', i || '.0', 'live', :now, :now, '{mina}', 'zanzibar' FROM n"
        ),
        format!("{bookmarks} SELECT i, '{mina}', 'U9', 'C2', i || '.0', 0, 0, 'zanzibar' FROM n"),
        format!("{bookmarks} SELECT -i, 'U9', '{mina}', 'C3', i || '.0', 0, 0, 'zanzibar' FROM n"),
    ] {
        let insert = Sql::new(format!("{numbers} {insert}"), &[]);
        assert_eq!(world.ctx.db.run(insert).await.unwrap(), 5001);
    }

    world.cli(&["erase", "--user", &mina, "--yes"]).await.ok();

    assert_eq!(tables_holding(&world, "zanzibar").await, [""; 0]);
    assert_eq!(tables_holding(&world, &mina).await, ["audit", "erasures"]);
}

#[tokio::test]
async fn erasing_deletes_the_jobs_that_0_1_0_deferred_for_the_person() {
    let world = World::without_pods().await;
    let file = json!({"id": "F1", "name": "a.zip", "size": 1, "url_private_download": null, "permalink": null});
    let [mina, joon] = ["mina", "joon"].map(|name| world.member(name).id().to_string());
    for person in [&mina, &joon] {
        for (job, payload) in [
            ("export-zip", json!(person)),
            (
                "import-zip",
                json!({"owner": person, "dm": "D1", "ts": "1.0", "file": file}),
            ),
            (
                "drop-file",
                json!({"drop": 1, "list": "winners", "admin": person}),
            ),
        ] {
            let insert = format!(
                "INSERT INTO schedules (name, kind, job, payload, once_at, on_days_off, catch_up)
                 VALUES ('old-{job}-{person}', 'chore', '{job}', '{payload}', 0, 'run', 0)"
            );
            world.ctx.db.run(Sql::new(insert, &[])).await.unwrap();
        }
    }

    world.cli(&["erase", "--user", &mina, "--yes"]).await.ok();

    assert_eq!(tables_holding(&world, &mina).await, ["audit", "erasures"]);
    let others = sql!("SELECT count(*) FROM schedules WHERE name LIKE 'old-%'");
    assert_eq!(world.count(others).await, 3);
}
