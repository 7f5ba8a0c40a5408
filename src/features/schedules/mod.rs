//! Posts that admins schedule, and the admin's side of every schedule, the days off and the outbox.

pub mod days_off;
pub mod edits;
pub mod messages;
pub mod mistakes;
pub mod post;
pub mod span;
pub mod standing;

use super::Registry;

pub fn register(registry: &mut Registry) {
    registry.jobs.add(post::JOB, post::job);
    registry.router.listen(post::follow_channel);
}
