//! Background work gives up on an item that it cannot finish, and goes on with the others.

use chrono::TimeDelta;
use tilbot::{
    error::Result,
    workspace::set_aside::{self, Item},
};
use tokio::sync::oneshot;

use crate::{assert_contains, assert_lacks, search::indexed, support::*};

const BETWEEN_ATTEMPTS: TimeDelta = TimeDelta::seconds(6);

async fn set_aside_now(world: &World) -> Vec<String> {
    set_aside::list(&world.ctx.db)
        .await
        .unwrap()
        .into_iter()
        .map(|aside| aside.item)
        .collect()
}

/// Begins work and never ends it, as a pod does that the work kills.
async fn die_on(world: &World, item: &Item) {
    let (begun, has_begun) = oneshot::channel();
    let work = async {
        begun.send(()).unwrap();
        std::future::pending::<Result<()>>().await
    };
    tokio::select! {
        _ = set_aside::attempt(&world.ctx.db, item, work) => panic!("it was set aside too soon"),
        begun = has_begun => begun.expect("it was set aside too soon"),
    }
}

#[tokio::test]
async fn deaths_and_panics_count_as_attempts_and_simultaneous_ones_as_one() {
    let world = World::without_pods().await;
    let item = Item::new("testing", "note 1");
    let succeed = async || {
        set_aside::attempt(&world.ctx.db, &item, async { Ok(()) })
            .await
            .unwrap()
    };
    for _ in 0..2 {
        futures::future::join_all((0..4).map(|_| die_on(&world, &item))).await;
        world.jump(BETWEEN_ATTEMPTS).await;
    }
    assert!(
        set_aside::attempt::<()>(&world.ctx.db, &item, async { panic!("on purpose") })
            .await
            .is_err()
    );
    world.jump(BETWEEN_ATTEMPTS).await;

    assert_eq!([succeed().await, succeed().await], [None, None]);
    assert_eq!(set_aside_now(&world).await, ["note 1"]);

    world.jump(BETWEEN_ATTEMPTS).await;
    assert_eq!(succeed().await, Some(()));
    assert_eq!(world.count(sql!("SELECT count(*) FROM set_aside")).await, 0);
}

#[tokio::test]
async fn a_note_that_cannot_be_indexed_is_set_aside_until_it_changes() {
    let world = World::without_pods().await;
    let mina = world.member("mina");
    let folder = world.folder.path().join("notes");
    std::fs::create_dir(&folder).unwrap();
    for word in ["aardvark", "poison", "zebra"] {
        std::fs::write(folder.join(format!("{word}.md")), format!("# {word}")).unwrap();
    }
    let user = mina.id().to_string();
    world
        .cli(&["import", "--user", &user, folder.to_str().unwrap()])
        .await
        .ok();
    let db = &world.ctx.db;
    let poison: i64 = db
        .value(sql!(
            "UPDATE notes SET files = 'not JSON' WHERE title = 'poison' RETURNING id"
        ))
        .await
        .unwrap();
    db.run(sql!("UPDATE notes SET body = body || ' edited'"))
        .await
        .unwrap();

    assert_eq!(indexed(&world).await, 2);
    assert_eq!(set_aside_now(&world).await, [format!("note {poison}")]);
    assert_contains!(
        world.cli(&["doctor"]).await.stdout,
        &format!("search indexing kept failing on note {poison}")
    );
    let found = world.cli(&["search", "--user", &user, "edited"]).await.ok();
    assert_contains!(found, "aardvark");
    assert_contains!(found, "zebra");
    assert_lacks!(found, "poison");

    world.jump(BETWEEN_ATTEMPTS).await;
    db.run(sql!("UPDATE notes SET files = '[]' WHERE id = $1", poison))
        .await
        .unwrap();
    assert_eq!(indexed(&world).await, 3);
    assert_eq!(world.count(sql!("SELECT count(*) FROM set_aside")).await, 0);
    assert_contains!(
        world.cli(&["search", "--user", &user, "edited"]).await.ok(),
        "poison"
    );
}

#[tokio::test]
async fn a_note_that_keeps_killing_the_indexer_is_set_aside_and_left_out_of_a_rebuild() {
    let world = World::without_pods().await;
    let mina = world.member("mina");
    assert_eq!(indexed(&world).await, 0);
    crate::search::import(&world, &mina, ["aardvark", "poison"]).await;
    let poison = sql!("SELECT id FROM notes WHERE title = 'poison'");
    let poison = world.count(poison).await;

    // What five processes in a row leave behind if that note kills them.
    let index = world.folder.path().join("index");
    let in_hand = json!({ "deaths": 4, "items": [{ "kind": "note", "id": poison }] });
    std::fs::write(index.join("index-0/in-hand.json"), in_hand.to_string()).unwrap();
    let item = Item::new("search indexing", format!("note {poison}"));
    for _ in 0..3 {
        die_on(&world, &item).await;
        world.jump(BETWEEN_ATTEMPTS).await;
    }

    assert_eq!(indexed(&world).await, 1);
    assert_eq!(set_aside_now(&world).await, [format!("note {poison}")]);
    world.jump(BETWEEN_ATTEMPTS).await;
    std::fs::remove_dir_all(index).unwrap();
    assert_eq!(indexed(&world).await, 1);
}
