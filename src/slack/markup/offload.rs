//! Keeps large texts from holding up a pod's other work.

use parking_lot::ReentrantMutex;
use tokio::runtime::{Handle, RuntimeFlavor};

/// The worst text of this size converts in a few milliseconds.
const LARGE_BYTES: usize = 8 * 1024;

/// Large texts take turns, so that together they need one core and the memory of one.
static TURN: ReentrantMutex<()> = ReentrantMutex::new(());

/// Runs `convert`. If its text is large, an async worker first hands its other tasks to another
/// thread.
pub fn if_large<T>(bytes: usize, convert: impl FnOnce() -> T) -> T {
    if bytes < LARGE_BYTES {
        return convert();
    }
    let in_turn = || {
        let _turn = TURN.lock();
        convert()
    };
    match Handle::try_current().map(|runtime| runtime.runtime_flavor()) {
        Ok(RuntimeFlavor::MultiThread) => tokio::task::block_in_place(in_turn),
        _ => in_turn(),
    }
}
