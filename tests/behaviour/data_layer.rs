//! The data layer's own promises, on each engine.

use std::sync::atomic::{AtomicUsize, Ordering};

use sea_orm::sea_query::ExprTrait;
use tilbot::{
    db::{DbError, ErrorKind, prelude::*},
    workspace::entities::{day_off, preference},
};

use crate::{assert_contains, support::*};

fn day(day: &str, name: &str) -> day_off::ActiveModel {
    day_off::ActiveModel {
        day: Set(day.into()),
        name: Set(name.into()),
    }
}

fn rename(day: &str, name: &str) -> Write {
    day_off::Entity::update_many()
        .col_expr(day_off::Column::Name, name.into())
        .filter(day_off::Column::Day.eq(day))
        .into()
}

async fn names(db: &Conn) -> Vec<String> {
    let days = db.fetch_all(
        "list",
        day_off::Entity::find().order_by_asc(day_off::Column::Day),
    );
    days.await
        .unwrap()
        .into_iter()
        .map(|day| day.name)
        .collect()
}

#[tokio::test]
async fn a_consequence_of_any_kind_runs_only_if_the_change_touched_a_row() {
    let world = World::untouched().await;
    let db = &world.ctx.db;
    db.execute(
        "add",
        Insert::many([day("1", "a"), day("2", "b"), day("3", "c")]),
    )
    .await
    .unwrap();
    let commit = |changed_day: &str, note: &str| {
        Commit::new(rename(changed_day, "changed"))
            .if_changed(rename("2", "updated"))
            .if_changed(day_off::Entity::delete_many().filter(day_off::Column::Day.eq("3")))
            .if_changed(Insert::one(day("4", "inserted")))
            .always(Insert::one(day(note, note)))
    };

    assert!(!db.commit("miss", commit("none", "8")).await.unwrap());
    assert_eq!(names(db).await, ["a", "b", "c", "8"]);

    assert!(db.commit("hit", commit("1", "9")).await.unwrap());
    assert_eq!(
        names(db).await,
        ["changed", "updated", "inserted", "8", "9"]
    );
}

#[tokio::test]
async fn many_rows_keep_their_text_and_can_each_be_updated() {
    let world = World::untouched().await;
    let db = &world.ctx.db;
    let odd = "'\"\\ $1 ? 한글 🙂";

    db.execute(
        "add",
        Insert::many([day("1", odd), day("2", "nul\0"), day("3", "007")]),
    )
    .await
    .unwrap();
    assert_eq!(names(db).await, [odd, "nul", "007"]);

    let each = UpdateRows::by(
        [day_off::Column::Day],
        [day("1", "x"), day("2", "y"), day("7", "z")],
    );
    let each = each.only_if(given(day_off::Column::Name).ne("y"));
    assert_eq!(db.execute("rename", each).await.unwrap(), 1);
    assert_eq!(names(db).await, ["x", "nul", "007"]);
    assert_eq!(
        db.execute("add", Insert::many(Vec::<day_off::ActiveModel>::new()))
            .await
            .unwrap(),
        0
    );
}

#[tokio::test]
async fn two_selects_share_a_round_trip_even_if_one_finds_nothing() {
    let world = World::untouched().await;
    let db = &world.ctx.db;
    let both = || {
        db.fetch_both(
            "read",
            day_off::Entity::find().limit(5),
            preference::Entity::find(),
        )
    };
    db.execute("add", Insert::many([day("1", "a"), day("2", "b")]))
        .await
        .unwrap();

    let (days, preferences) = both().await.unwrap();
    assert_eq!((days.len(), preferences.len()), (2, 0));

    let choice = preference::ActiveModel {
        person: Set("U1".into()),
        reminders: Set(false),
        ..Default::default()
    };
    db.execute("choose", Insert::one(choice)).await.unwrap();
    let (days, preferences) = both().await.unwrap();
    assert_eq!(
        (
            days.len(),
            preferences[0].reminders,
            preferences[0].hall_of_fame
        ),
        (2, false, true)
    );
}

#[tokio::test]
async fn an_error_keeps_its_kind_and_says_what_was_being_done() {
    let world = World::untouched().await;

    let error = world
        .ctx
        .db
        .execute(
            "add a day off",
            Insert::many([day("1", "a"), day("1", "b")]),
        )
        .await
        .unwrap_err();

    assert_eq!(
        error.cause::<DbError>().unwrap().kind,
        ErrorKind::UniqueViolation
    );
    assert_contains!(error.to_string(), "could not add a day off");
}

#[tokio::test]
async fn the_loser_of_a_deadlock_is_tried_again() {
    let world = World::untouched().await;
    if world.store.is_embedded() {
        return;
    }
    let db = &world.ctx.db;
    db.execute("add", Insert::many([day("1", "a"), day("2", "b")]))
        .await
        .unwrap();
    let attempts = &AtomicUsize::new(0);
    let both_hold_a_lock = &tokio::sync::Barrier::new(2);
    let cross = |first: &'static str, second: &'static str| {
        db.transaction("cross", move |tx| async move {
            let is_first_round = attempts.fetch_add(1, Ordering::Relaxed) < 2;
            tx.execute("lock one", rename(first, first)).await?;
            if is_first_round {
                both_hold_a_lock.wait().await;
            }
            tx.execute("lock the other", rename(second, first)).await
        })
    };

    tokio::try_join!(cross("1", "2"), cross("2", "1")).unwrap();

    assert_eq!(attempts.load(Ordering::Relaxed), 3);
    let names = names(db).await;
    assert_eq!(names[0], names[1]);
}

#[tokio::test]
async fn the_engine_prepares_every_raw_statement() {
    let world = World::untouched().await;
    let db = &world.ctx.db;
    let statements = tilbot::features::drops::raw_statements(db.engine());
    assert!(!statements.is_empty());

    for mut statement in statements {
        statement.sql.insert_str(0, "EXPLAIN ");
        db.execute_raw("plan a raw statement", statement)
            .await
            .unwrap();
    }
}
