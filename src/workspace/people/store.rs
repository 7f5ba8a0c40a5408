//! The queries on `people`.

use sea_orm::sea_query::ExprTrait;

use super::{Profile, Role};
use crate::{
    clock::Time,
    db::prelude::*,
    error::Result,
    ids::UserId,
    workspace::entities::{
        installation,
        person::{ActiveModel, Column, Entity},
    },
};

const IDS_PER_QUERY: usize = 1024;

pub async fn find(db: &Conn, id: &UserId) -> Result<Option<Profile>> {
    let profile = Entity::find().filter(Column::Id.eq(id));
    db.fetch_optional("read a profile", profile).await
}

pub async fn find_many(db: &Conn, ids: &[UserId]) -> Result<Vec<Profile>> {
    let mut profiles = Vec::new();
    for ids in ids.chunks(IDS_PER_QUERY) {
        let batch = Entity::find().filter(one_of(Column::Id, ids));
        profiles.extend(db.fetch_all("read profiles", batch).await?);
    }
    Ok(profiles)
}

/// The workspace's own admins, and the `named` ones.
pub async fn find_possible_admins(db: &Conn, named: &[UserId]) -> Result<Vec<Profile>> {
    let may_be_admin = is(Column::Role, Role::Admin).or(one_of(Column::Id, named));
    db.fetch_all("read the admins", Entity::find().filter(may_be_admin))
        .await
}

/// The ids and names of people who have left the workspace, by name.
pub async fn deactivated(db: &Conn, limit: u64) -> Result<Vec<(UserId, String)>> {
    let leavers = Entity::find()
        .select_only()
        .columns([Column::Id, Column::Name])
        .filter(col(Column::Active).not())
        .order_by_asc(Column::Name)
        .limit(limit);
    db.fetch_all("read who has left", leavers.read_tuple())
        .await
}

/// A person's name, or null if the bot has not met them.
pub fn stored_name(person: impl Into<Expr>) -> Expr {
    lookup(Column::Name, col(Column::Id).eq(person))
}

pub async fn is_erased_since(db: &Conn, id: &UserId, since: Time) -> Result<bool> {
    let is_erased = db.not_erased_since(id, since).not();
    db.fetch_one("check for an erasure", scalar(is_erased))
        .await
}

/// Returns the row as stored, or `None` for someone who was erased after `as_of`.
pub async fn upsert(db: &Conn, profile: &Profile, as_of: Time) -> Result<Option<Profile>> {
    let mut replace = OnConflict::column(Column::Id);
    replace
        .update_columns([
            Column::Name,
            Column::Zone,
            Column::Role,
            Column::Active,
            Column::FetchedAt,
        ])
        // Slack does not always include the language, so a stored one is kept.
        .value(
            Column::Locale,
            coalesce([excluded(Column::Locale), col(Column::Locale)]),
        );
    let upsert = Insert::one(ActiveModel::from(profile.clone()))
        .set(Column::FetchedAt, now())
        .on_conflict(&replace);
    let upsert = Write::from(upsert).unless_erased_since(&profile.id, as_of);
    let stored = upsert.returning_all::<Entity>().read_as();
    db.fetch_optional("store a profile", stored).await
}

/// Applies a `user_change` event to a stored profile, and has every pod empty its cache.
///
/// Most events report a status, which we do not keep, and so write nothing. Events also come out of
/// order, so a changed profile is marked stale, and the person's next request asks Slack again.
pub async fn update_from_event(db: &Db, profile: &Profile) -> Result<()> {
    let name = Expr::val(profile.name.as_str());
    let active = Expr::val(profile.active);
    let role = Expr::val(profile.role);
    let locale = Expr::val(profile.locale);
    let zone = Expr::val(profile.zone.clone());
    let is_same = col(Column::Name)
        .eq(name.clone())
        .and(col(Column::Active).eq(active.clone()))
        .and(col(Column::Role).eq(role.clone()))
        .and(col(Column::Locale).eq(locale.clone()))
        .and(col(Column::Zone).eq(zone.clone()));
    let update = Entity::update_many()
        .col_expr(Column::FetchedAt, stale())
        .col_expr(Column::Name, name)
        .col_expr(Column::Active, active)
        .col_expr(Column::Role, role)
        .col_expr(Column::Locale, coalesce([locale, col(Column::Locale)]))
        .col_expr(Column::Zone, coalesce([zone, col(Column::Zone)]))
        .filter(Column::Id.eq(&profile.id))
        // A language or zone that is missing on either side counts as a change.
        .filter(coalesce([is_same, literal(false)]).not());
    let commit = Commit::new(update).if_changed(announce_change());
    db.commit("update a profile", commit).await?;
    Ok(())
}

/// Makes members of the stored admins whom Slack no longer lists as such.
pub fn demote_admins_except(current: &[UserId]) -> Write {
    Entity::update_many()
        .col_expr(Column::Role, literal(Role::Member))
        .col_expr(Column::FetchedAt, stale())
        .filter(is(Column::Role, Role::Admin))
        .filter(one_of(Column::Id, current).not())
        .into()
}

pub fn delete(id: &UserId) -> Write {
    Entity::delete_many().filter(Column::Id.eq(id)).into()
}

/// Makes every pod empty its cache of profiles.
pub fn announce_change() -> Write {
    let revision = installation::Column::PeopleRevision;
    installation::Entity::update_many()
        .col_expr(revision, col(revision).add(1))
        .into()
}

/// The `fetched_at` of a profile that must be read from Slack again.
fn stale() -> Expr {
    literal(Time::UNIX_EPOCH)
}
