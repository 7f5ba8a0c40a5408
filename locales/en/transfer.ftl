export-button = Export my notes
export-coming = I am packing your notes, and will send them to you in a DM.
export-here = { $count ->
    [1] Your note
   *[other] Your { $count } notes
}, as Markdown. Send me a zip like this one to import it.
export-empty = You have no finished notes to export yet.
export-folder-in-use = { $folder } is not empty. Name a new folder, so that nothing is overwritten.

import-running = Importing { $name }…
import-done = Imported { $name }: { $added } added, { $known } already here, { $unread } could not be read. They are private, and in My archive.
import-no-notes = There are no Markdown files in { $name }. To attach a zip to a note, send it in a draft's thread.
import-not-downloaded = I cannot fetch { $name }. A zip must be uploaded to Slack, and be at most { $megabytes } MB.
import-zip-damaged = { $name } is not a whole zip file.
import-zip-too-large = { $name } is too large: { $detail }. Send it in parts.
import-file-too-large = a note holds up to { $kilobytes } KB
import-file-empty = the file is empty
import-file-not-text = its name or text is not UTF-8; save it as UTF-8
import-file-encrypted = it is protected by a password
import-file-unreadable = { $detail }
import-file-front-matter = { $detail }
