//! The order of a digest's posts, and how many of them each message holds.

use std::{cmp::Reverse, collections::HashMap};

use crate::{content::posts::Post, ids::ChannelId};

// With the lengths in `entry`, these two keep any message within Slack's 50 blocks and its limit
// on their size.
pub(super) const POSTS_ON_TOP: usize = 10;
pub(super) const POSTS_PER_REPLY: usize = 12;

/// The best of all channels first, then the rest; each part by channel, and each channel by rank.
pub(super) fn arrange(mut posts: Vec<Post>) -> Vec<Post> {
    rank(&mut posts);
    let mut rest = posts.split_off(posts.len().min(POSTS_ON_TOP));
    group_by_channel(&mut posts, |post| &post.channel);
    group_by_channel(&mut rest, |post| &post.channel);
    posts.extend(rest);
    posts
}

/// Most reactions and replies first, and among equals the oldest.
pub(super) fn rank(posts: &mut [Post]) {
    posts.sort_by_key(|post| {
        let score = post.reactions + post.replies;
        (Reverse(score), post.posted_at, post.id)
    });
}

/// Channels come in the order of their first item, and keep the order of their items.
pub(super) fn group_by_channel<T>(items: &mut [T], channel: impl Fn(&T) -> &ChannelId) {
    let mut firsts: HashMap<ChannelId, usize> = HashMap::new();
    for (index, item) in items.iter().enumerate() {
        firsts.entry(channel(item).clone()).or_insert(index);
    }
    items.sort_by_key(|item| firsts[channel(item)]);
}
