tab-today = Today I learned

til-help-summary = How to use tilbot
til-help =
    {"*"}Write down what you learned today*
    • `/til TEXT` saves a note at once.
    • `/til` alone, or any message to me, opens a draft: a thread to write in until you press Done.
    • `/til search WORDS` searches your notes and bookmarks, and what others have shared.
    • Add `#tags` anywhere. Bookmark a message from its ⋮ menu, or with 🔖.
    Notes are private until you press Share. My Home tab has them all.
til-offer = Did you mean that as a note?
til-offer-button = Save as a note

today-write = Write a TIL
today-streak = { $days ->
    [0] *What did you learn today?*
    [1] *🔥 1 day in a row*
   *[other] *🔥 { $days } days in a row*
}
today-empty = Nothing yet today. Press the button, type `/til` and a sentence anywhere, or just send me a message.
today-drafts = Drafts
today-notes = Today's notes
today-trash = Recently deleted drafts
today-draft-started = Started { $time }
today-draft-doomed = Will be deleted { $time } unless you finish or change it
today-trash-until = Can be restored until { $time }

note-title = Note
note-saved = ✅ Saved. A note is private until you share it.
note-private = Private
note-open = Open
note-share = Share
note-unshare = Unshare
note-edit = Edit
note-delete = Delete
note-deleted = This note was deleted.
note-delete-private = This deletes the note for good.
note-delete-shared = This deletes the note for good, and its copy in the channel too.
note-page = Page { $page } of { $pages }
note-markdown-part = { $parts ->
    [1] Markdown
   *[other] Markdown, part { $part } of { $parts }
}
note-empty = There is nothing in this note yet. Write something first.
note-too-long = A note holds up to { $kilobytes } KB. Split this one in two.
note-too-long-to-edit = This note is too long for Slack's editor. Export it, edit the file, and import it again.
note-not-yours = That note is gone, or is not yours.
note-changed-meanwhile = The note changed a moment ago. Please look again.

draft-summary = A new TIL draft
draft-opener =
    {"*"}✍️ What did you learn today?*
    Write in this message's thread, over minutes or days, and press Done when you have finished.
draft-card = ✍️ This is now a draft. Add more in this thread, and press Done when you have finished.
draft-opened-elsewhere = I am opening a draft in my DM with you. Write in its thread, then press Done.
draft-done = Done
draft-discard = Discard
draft-discard-question = The draft will be dropped. Your messages stay in the thread.
draft-discarded = This draft was discarded.
draft-restore = Restore
draft-blank = (nothing written yet)
draft-kept = Kept as a private note: { $title }
draft-already-finished = That draft is already a note. You can delete it from Home.
draft-closed = This draft is closed, so what you add here is not saved. Edit the note from Home, or send me a new message.
draft-unreadable = I could not read the thread from Slack just now. Your draft is safe; please press again in a minute.

thread-changed = A message in this thread was changed or deleted, but the saved note still has it as it was.
thread-changed-shared = A message in this thread was changed or deleted, but the saved note and its shared copy still have it as it was.
thread-follow = Update the note
thread-followed = The note now reads like this thread.

share-byline = 💡 TIL from @{ $name }
share-continued = Continued in the thread.
share-cut = This note is too long to post whole. Find it with `/til search` to read the rest.
share-include = Attachments and private quotes to include
share-include-about = Whatever is not ticked stays in your note, where only you see it. A quote's link is still shared.{ $unlisted ->
    [0] {""}
   *[other] {" "}{ $unlisted } more did not fit here, and are left out.
}
share-nothing-left = That would leave nothing to share.
share-channel = Channel
share-done = Shared in { $channel }.
share-done-summary = Shared.
share-files-left-out = { $count ->
    [1] One file was
   *[other] { $count } files were
} left out, being larger than { $megabytes } MB or kept outside Slack.
share-now-external = #{ $channel } is now shared with another company. Unshare the note before you edit it.
share-already = That note is already shared.
share-not-tech = That is not one of the tech channels.
share-no-channel = There is no tech channel to share in yet. Ask an admin to choose one in the Admin tab.
share-no-channel-guest = You are not in any of the tech channels, so there is nowhere to share this.

reminder-deletion = ⏰ { $count ->
    [1] You have an unfinished note. It
   *[other] You have { $count } unfinished notes. They
} will be deleted { $time }.
reminder-midnight = at midnight, at the end of { $day }
reminder-moment = on { $time }
reminder-no-deletion = ⏰ { $count ->
    [1] You have an unfinished note.
   *[other] You have { $count } unfinished notes.
}
reminder-continued = More unfinished notes:
reminder-keep = Keep as a note
reminder-footer = { $more ->
    [0] {""}
   *[other] { $more } more are in this message's thread.{" "}
}Keep saves a draft as a private note. A draft that you write in is spared, and a deleted one can be restored from Home for 30 days.
reminders-are-on = Reminders are on: I warn you before unfinished drafts are deleted.
reminders-are-off = Reminders are off, and your drafts are kept.
reminders-turn-off = Turn reminders off
reminders-turn-on = Turn reminders on
