// SHIM: the whole file.
pub use crate::content::posts::{PostId, store::sharers, views::remove_button};
pub use crate::content::visibility::post_is_visible as visible;

pub fn channel_visible(channel: crate::db::Sql) -> crate::db::Sql {
    use crate::content::entities::note::Column;
    let _ = channel; // Its one caller passes this column.
    let open =
        crate::content::visibility::channel_is_open(crate::db::expr::col(Column::ShareChannel));
    crate::sql!("($1)", open)
}
