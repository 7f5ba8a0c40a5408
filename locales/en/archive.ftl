tab-archive = My archive

archive-empty = Nothing here yet. Your notes come here the day after you write them. To keep a message, choose Bookmark from its ⋮ menu or react with 🔖.
archive-none-match = Nothing in your archive fits these filters.
archive-everything = Everything
archive-notes = Notes only
archive-bookmarks = Bookmarks only
archive-all-tags = All tags

bookmark-saved = 🔖 Kept in My archive, where only you see it.
bookmark-add-remark = Add a remark
bookmark-remark = Remark
bookmark-remark-label = Only you see this
bookmark-remark-too-long = A remark holds { $most } characters at most.
bookmark-go = Go to message
bookmark-remove = Remove
bookmark-remove-question = Your remark goes with the bookmark.
bookmark-gone = This message is no longer available.
bookmark-no-text = A message to read in Slack
bookmark-not-yours = That bookmark is gone, or is not yours.
bookmark-post-unavailable = That post is gone, or is not open to you.
