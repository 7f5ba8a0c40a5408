//! Search by meaning. The ignored tests run the real model, from `TEST_MODEL_DIR`.

use tilbot::{
    features::search::{Kind, fill_vectors, progress},
    search::meaning::{Embedding, Vector},
};

use super::{index::run_sql, *};

const BREAD: &str = "# Sourdough\nFeed the starter with flour and water, let the dough rise \
                     overnight, then bake the loaf in a hot oven.";
/// It shares no word with [`BREAD`], nor a term of the thesaurus.
const ABOUT_BREAD: &str = "빵 반죽을 발효시켜서 오븐에 굽는 방법";
const PUPPY: &str =
    "# 강아지 산책\n강아지는 매일 아침 공원에서 삼십 분씩 산책을 시켜야 건강하게 지낸다.";
const ABOUT_PUPPY: &str = "walking my puppy in the park every morning";
const TAXES: &str = "# Taxes\nHand in the income tax return and its receipts by the end of May.";

fn with_model(world: &World, name: &str) -> Env {
    let folder = std::env::var("TEST_MODEL_DIR").expect("TEST_MODEL_DIR names the model's folder");
    let mut env = world.env(name);
    env.insert("TILBOT_MODEL_DIR".into(), folder);
    env
}

async fn start_pods_with_model(world: &mut World) {
    let gasan = world.start_pod("gasan", &with_model(world, "gasan")).await;
    if world.store.is_embedded() {
        world.slack.add_pod("pangyo", &gasan);
    } else {
        world
            .start_pod("pangyo", &with_model(world, "pangyo"))
            .await;
    }
    world.settle().await;
}

/// How many texts have vectors, and how many there are.
async fn counts(world: &World) -> (u64, u64) {
    let progress = progress(&world.ctx.db).await.unwrap();
    (progress.embedded, progress.total)
}

async fn until_embedded(world: &World) {
    eventually("every text is embedded", async || {
        let (embedded, total) = counts(world).await;
        (embedded == total).then_some(())
    })
    .await;
}

async fn fill_with_made_up_vectors(world: &World) -> Vec<Kind> {
    let mut kinds = Vec::new();
    let filled = fill_vectors(&world.ctx.db, |item| {
        kinds.push(item.kind);
        Embedding::from_iter([Vector::quantize(&[1.0; 384])])
    });
    filled.await.unwrap();
    kinds.sort();
    kinds
}

/// The `match` and `title` of each hit of `tilbot search`.
async fn hits(world: &World, env: &Env, person: &Member, args: &[&str]) -> Vec<String> {
    let id = person.id().to_string();
    let args = [&["search", "--json", "--user", &id], args].concat();
    let hits = run(world.folder.path(), env, &args).await.json();
    let text = |value: &Value| value.as_str().unwrap().to_owned();
    let line = |hit: &Value| format!("{} {}", text(&hit["match"]), text(&hit["title"]));
    hits.as_array().unwrap().iter().map(line).collect()
}

#[tokio::test]
async fn a_vector_goes_in_the_commit_that_edits_deletes_or_erases_its_text() {
    let world = World::new().await;
    let mina = world.member("mina");
    let joon = world.member("joon");
    import(&world, &joon, [BREAD, TAXES]).await;
    let post = joon.say(&world.channel("dev"), "Vacuum reclaims").await;
    let aside = joon.say(&world.channel("random"), "An aside").await;
    mina.shortcut("archive:bookmark", &post).await;
    mina.shortcut("archive:bookmark", &aside).await;
    let queued = fill_with_made_up_vectors(&world).await;
    assert_eq!(queued, [Kind::Note, Kind::Note, Kind::Post, Kind::Bookmark]);

    run_sql(&world, sql!("UPDATE notes SET body = body, revision = 7")).await;
    run_sql(&world, sql!("UPDATE bookmarks SET remark = 'later'")).await;
    assert_eq!(counts(&world).await, (4, 4));
    joon.edit(&post, "Freezing wraps around").await;
    assert_eq!(counts(&world).await, (3, 4));
    assert_eq!(fill_with_made_up_vectors(&world).await, [Kind::Post]);
    run_sql(&world, sql!("DELETE FROM notes WHERE title = 'Taxes'")).await;
    assert_eq!(counts(&world).await, (3, 3));

    let erase = ["erase", "--user", &joon.id().to_string(), "--yes"];
    world.cli(&erase).await.ok();
    assert_eq!(counts(&world).await, (0, 0));
}

#[tokio::test]
async fn a_folder_without_the_model_stops_the_start_and_says_what_to_run() {
    let world = World::without_pods().await;
    let mina = world.member("mina").id().to_string();
    let mut env = world.env("gasan");
    env.insert("TILBOT_MODEL_DIR".into(), "nowhere".into());
    for args in [
        &["serve"][..],
        &["index"],
        &["search", "x", "--user", &mina],
    ] {
        let error = run(world.folder.path(), &env, args).await.error();
        assert_contains!(error, "TILBOT_MODEL_DIR");
        assert_contains!(error, "tilbot model fetch");
    }
    let doctor = run(world.folder.path(), &env, &["doctor"]).await;
    assert!(!doctor.succeeded);
    assert_contains!(doctor.stdout, "tilbot model fetch nowhere");
}

#[tokio::test]
#[ignore = "needs the model"]
async fn a_question_finds_a_text_in_the_other_language_on_every_pod_until_it_changes() {
    let mut world = World::without_pods().await;
    let mina = world.member("mina");
    let admin = world.admin("ada");
    import(&world, &mina, [BREAD, TAXES]).await;
    start_pods_with_model(&mut world).await;
    let post = admin.say(&world.channel("dev"), &PUPPY[2..]).await;
    until_embedded(&world).await;

    for pod in ["gasan", "pangyo"] {
        let found = reply(&mina.via(pod), ABOUT_BREAD).await;
        assert_contains!(found, "1 match");
        assert_contains!(found, "Sourdough");
        assert_contains!(found, "Similar in meaning");
        assert_contains!(reply(&mina.via(pod), ABOUT_PUPPY).await, "강아지");
    }
    assert_contains!(reply(&admin, ABOUT_BREAD).await, "Nothing matches");
    assert_contains!(reply(&mina, "zxqv wrtp").await, "Nothing matches");
    assert_lacks!(reply(&mina, "sourdough").await, "Similar in meaning");

    // A remarked post is found once, as the bookmark.
    mina.shortcut("archive:bookmark", &post).await;
    run_sql(&world, sql!("UPDATE bookmarks SET remark = 'puppy'")).await;
    assert_contains!(reply(&mina, ABOUT_PUPPY).await, "1 match");
    assert_contains!(reply(&mina, "walking a dog daily").await, "1 match");

    admin.edit(&post, &BREAD[2..]).await;
    for pod in ["gasan", "pangyo"] {
        assert_contains!(reply(&admin.via(pod), ABOUT_PUPPY).await, "Nothing matches");
    }
    until_embedded(&world).await;
    for pod in ["gasan", "pangyo"] {
        assert_contains!(reply(&admin.via(pod), ABOUT_BREAD).await, "Sourdough");
    }
    // Three texts and an edit, whichever pods took them.
    let stored = sql!("SELECT count(*) FROM search_changes WHERE kind LIKE '% vector'");
    assert_eq!(world.count(stored).await, 4);
    let claims = sql!("SELECT max(attempts) FROM search_vectors");
    assert_eq!(world.count(claims).await, 1);

    admin.open_home().await;
    admin.on_home().click("Admin").await;
    admin.sees_home("Search terms").await;
    admin.on_home().click("Search terms").await;
    admin.sees_home("3 of 3").await;
    world.channel("dev").make_private();
    world.advance(TimeDelta::minutes(5)).await;
    assert_contains!(reply(&admin, ABOUT_BREAD).await, "Nothing matches");
}

#[tokio::test]
#[ignore = "needs the model"]
async fn a_command_gives_the_same_answer_alone_and_beside_a_pod_whose_model_it_uses() {
    let world = World::without_pods().await;
    let mina = world.member("mina");
    import(&world, &mina, [&format!("{BREAD} #home"), TAXES, PUPPY]).await;
    let env = with_model(&world, "gasan");
    assert_eq!(
        hits(&world, &env, &mina, &["flour"]).await,
        ["all Sourdough"]
    );
    let indexed = run(world.folder.path(), &env, &["index", "--json"]).await;
    assert_eq!(indexed.json()["embedded"], 3);

    let check = async |env: &Env| {
        let found: &[&str] = &["meaning Sourdough"];
        let expected: [(&[&str], &[&str]); 5] = [
            (&[ABOUT_BREAD], found),
            (&[ABOUT_BREAD, "#home", "before:2026-02-01"], found),
            (&[ABOUT_BREAD, "after:2026-02-01"], &[]),
            (&[ABOUT_PUPPY, "#home"], &[]),
            (&[ABOUT_BREAD, "--all-words"], &[]),
        ];
        for (args, expected) in expected {
            assert_eq!(hits(&world, env, &mina, args).await, expected, "{args:?}");
        }
    };
    check(&env).await;

    // The folder's name is too long for a socket's address.
    let mut env = env;
    let folder = world.folder.path().join("long".repeat(30));
    env.insert("TILBOT_INDEX_DIR".into(), folder.display().to_string());
    let pod = world.spawn_with("gasan", &env).await;
    eventually("the pod has the vectors and listens", async || {
        let is_loaded = pod
            .ops("/metrics")
            .await
            .1
            .lines()
            .any(|line| line.starts_with("tilbot_search_vectors") && line.ends_with(" 3"));
        (is_loaded && folder.join("index-0/model.sock").exists()).then_some(())
    })
    .await;
    // These commands would fail if they loaded a model.
    env.insert("TILBOT_MODEL_DIR".into(), "nowhere".into());
    check(&env).await;
    import(&world, &mina, ["One more"]).await;
    let indexed = run(world.folder.path(), &env, &["index", "--json"]).await;
    assert_eq!(indexed.json()["embedded"], 4);
}

#[tokio::test]
#[ignore = "needs the model"]
async fn the_newest_text_goes_first_and_a_poisonous_one_is_set_aside_until_it_is_edited() {
    let world = World::without_pods().await;
    let mina = world.member("mina");
    import(&world, &mina, [BREAD, TAXES, PUPPY]).await;
    // As three pods that died on it would have left it.
    let poison = sql!(
        "UPDATE search_vectors SET attempts = 3, claim = 1
         WHERE item = (SELECT id FROM notes WHERE title = 'Sourdough')"
    );
    run_sql(&world, poison).await;
    let env = with_model(&world, "cli");
    run(world.folder.path(), &env, &["index"]).await.ok();

    let out_of_order = sql!(
        "SELECT count(*) FROM search_changes a JOIN notes older ON older.id = a.item,
             search_changes b JOIN notes newer ON newer.id = b.item
         WHERE a.kind = 'note vector' AND b.kind = a.kind
             AND older.finished_at < newer.finished_at AND a.stamp > b.stamp"
    );
    assert_eq!(world.count(out_of_order).await, 3);
    assert_contains!(world.cli(&["doctor"]).await.stdout, "search embedding");
    assert_eq!(hits(&world, &env, &mina, &[ABOUT_BREAD]).await, NOTHING);
    assert_eq!(
        hits(&world, &env, &mina, &["flour"]).await,
        ["all Sourdough"]
    );

    run_sql(&world, sql!("UPDATE notes SET body = body || ' Enjoy.'")).await;
    run(world.folder.path(), &env, &["index"]).await.ok();
    assert_lacks!(world.cli(&["doctor"]).await.stdout, "search embedding");
    let found = hits(&world, &env, &mina, &[ABOUT_BREAD]).await;
    assert_eq!(found, ["meaning Sourdough"]);
}

#[tokio::test]
#[ignore = "needs the model"]
async fn a_text_that_is_edited_while_it_is_embedded_gets_the_vector_of_its_new_words() {
    let mut world = World::without_pods().await;
    let mina = world.member("mina");
    import(&world, &mina, [BREAD.repeat(15)]).await;
    world.start_pod("gasan", &with_model(&world, "gasan")).await;
    eventually("the pod has claimed it", async || {
        let claimed = sql!("SELECT count(*) FROM search_vectors WHERE attempts > 0");
        (world.count(claimed).await == 1).then_some(())
    })
    .await;
    // So that the pod has read the old text.
    tokio::time::sleep(std::time::Duration::from_millis(100)).await;
    let edit = sql!("UPDATE notes SET title = '강아지 산책', body = $1", PUPPY);
    run_sql(&world, edit).await;

    until_embedded(&world).await;
    assert_contains!(reply(&mina, ABOUT_BREAD).await, "Nothing matches");
    assert_contains!(reply(&mina, ABOUT_PUPPY).await, "강아지");
}

#[tokio::test]
#[ignore = "needs the model"]
async fn pages_hold_each_hit_once_beyond_those_that_are_mixed() {
    let mut world = World::without_pods().await;
    let mina = world.member("mina");
    import(
        &world,
        &mina,
        (0..130).map(|n| format!("# {n}\n{ABOUT_BREAD}")),
    )
    .await;
    fill_with_made_up_vectors(&world).await;
    import(&world, &mina, [BREAD]).await;
    world.start_pod("gasan", &with_model(&world, "gasan")).await;
    until_embedded(&world).await;

    let ctx = &world.pods[0].ctx;
    let person = people::find(ctx, &mina.id().to_string().into()).await;
    let person = person.unwrap();
    let search = Search::for_command();
    let mut titles = Vec::new();
    for offset in [0, 50, 100] {
        let question = Question {
            typed: ABOUT_BREAD,
            all_words: false,
            offset,
            limit: 50,
        };
        let page = search.find(ctx, &person, question).await.unwrap();
        assert_eq!((page.total, page.has_more), (Some(131), offset < 100));
        titles.extend(page.hits.into_iter().map(|hit| hit.title));
    }
    assert_eq!(titles.len(), 131);
    titles.sort();
    titles.dedup();
    assert_eq!(titles.len(), 131);
}

#[tokio::test]
#[ignore = "needs the model"]
async fn a_long_note_shows_its_later_passage_and_related_notes_cross_languages() {
    let mut world = World::without_pods().await;
    let mina = world.member("mina");
    let joon = world.member("joon");
    let filler = "The quarterly budget meeting reviewed invoices and payroll. ".repeat(20);
    let ending = "Take the dog to the park for a long walk each morning. ".repeat(18);
    let korean =
        "# 사워도우\n밀가루와 물로 발효종을 키우고, 반죽을 밤새 부풀린 뒤 뜨거운 오븐에 굽는다.";
    import(
        &world,
        &mina,
        [&format!("# Diary\n{filler}{ending}"), korean],
    )
    .await;
    import(&world, &joon, [BREAD.replace("Sourdough", "Secret")]).await;
    start_pods_with_model(&mut world).await;
    mina.command(&format!("/til {}", &BREAD[2..])).await;
    until_embedded(&world).await;

    let found = reply(&mina, "강아지와 아침마다 공원 산책하기").await;
    assert_contains!(found, "Take the dog");

    mina.open_home().await;
    mina.on_home().click("Open").await;
    let opened = mina.sees_modal("Related notes").await.text();
    let (_, related) = opened.split_once("Related notes").unwrap();
    assert_contains!(related, "사워도우");
    assert_lacks!(related, "Diary");
    assert_lacks!(related, "Secret");
}

#[tokio::test]
#[ignore = "needs the model"]
async fn fetching_a_model_that_is_there_does_nothing() {
    let world = World::untouched().await;
    let mut env = with_model(&world, "cli");
    env.insert("HF_ENDPOINT".into(), world.slack.api_url());
    let args = ["model", "fetch", &env["TILBOT_MODEL_DIR"], "--json"];
    let fetched = run(world.folder.path(), &env, &args).await.json();
    assert_eq!(fetched["downloaded"], false);
}
