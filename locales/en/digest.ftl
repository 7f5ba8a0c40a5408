digest-title = 📚 Weekly digest
digest-summary = { $period } · { $posts ->
    [one] 1 post
   *[other] { $posts } posts
} from { $people ->
    [one] 1 person
   *[other] { $people } people
}
digest-hall-of-fame = 🏆 Hall of fame
digest-sharer = { $name } · { $posts ->
    [one] 1 post
   *[other] { $posts } posts
}
digest-more = 🧵 { $count } more in the thread
digest-continued = Weekly digest, continued
digest-untitled = Open the post
digest-withdrawn = The posts that were listed here are no longer available.
digest-unread = The weekly digest could not read { $count ->
    [one] one tech channel. Its
   *[other] { $count } tech channels. Their
} posts will be in the first digest that can.
digest-refused = The weekly digest was not posted. { $reason } Choose another digest channel in the Admin tab; the next digest will include these posts.

admin-page-digest = Digest
digest-admin-about = The weekly digest goes to { $channel }.
digest-admin-no-channel = No digest is posted until you choose a digest channel under Setup.
digest-preview = Preview
digest-preview-about = If it were posted now: message { $page } of { $pages }. The real digest first reads the channels again.
digest-empty = Nothing has been shared since the last digest, so none would be posted.
digest-past = Past digests
digest-none-yet = No digest has been posted yet.
digest-unknown = There is no digest { $id }.
digest-listed = { $period } · { $posts ->
    [one] 1 post
   *[other] { $posts } posts
}
digest-listed-undelivered = { digest-listed } · not delivered
digest-get-file = Get Markdown
digest-file-coming = The Markdown file is on its way to your DM with tilbot.

fame-is-on = 🏆 The weekly digest may name you as a top sharer.
fame-is-off = 🏆 You stay out of the digest's hall of fame. Your posts are still listed.
fame-leave = Leave the hall of fame
fame-join = Join the hall of fame
