post-remove = Remove
post-remove-title = Remove a post
post-remove-about = It leaves search, the digests and the report for good. A shared TIL is deleted from its channel and becomes a private note. A person's own message stays in Slack.
post-link = Link to the message
post-removed = The post has been removed.
post-removed-notice = An admin removed your shared TIL “{ $title }” from its channel. You still have it as a private note.
post-unknown = tilbot holds no post at that link. Only the tech channels' messages are posts, and thread replies are not.
post-bad-link = That is not a link to a message. Choose “Copy link” in the message's menu.
