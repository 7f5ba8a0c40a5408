search-label = Search
search-hint = Words to find, or a #tag to filter your archive
search-summary = Search results
search-all = { $count ->
    [1] 1 match for “{ $words }”
   *[other] { $count } matches for “{ $words }”
}
search-some = { $count } matches for “{ $words }”, showing { $first } to { $last }
search-nothing = Nothing matches “{ $words }”. Try other words.
search-corrected = Nothing has “{ $typed }”, so this is for “{ $searched }”.
search-partial = Partial match
search-by-meaning = Similar in meaning
search-building = The search index is still being built, so some results are missing. Try again in a minute.
search-behind = The search index is catching up, so recent changes may be missing.
search-no-words = Give a word to look for, as in /til search partial index.
search-bad-day = “{ $value }” needs a day, as in after:2026-03-14.
search-unknown-person = I know nobody called “{ $name }”. Use their display name, or from:me.
search-unknown-channel = “{ $name }” is not one of the tech channels that you can search.
search-bookmark = 🔖 Bookmark
search-back = Back to the archive
search-note-closed = That note is gone, or is not open to you.
search-related = Related notes

search-meaning-on = Search by meaning is on. Texts that it has read: { $embedded } of { $total }. The newest come first, and all are found by their words meanwhile.
search-meaning-off = Search by meaning is off. To turn it on, run tilbot model fetch and set TILBOT_MODEL_DIR.

search-terms-page = Search terms
search-terms-about = Search knows that 쿠버네티스, Kubernetes and k8s are one thing. Teach it your company’s own names. Groups so far: { $count }
search-terms-edit = Edit terms
search-terms-how = Write one group on each line, with commas between its terms: Moneta, 모네타, 정산 서버. Start a line with ~ for terms that are only related.
search-terms-label = Groups of terms
search-terms-more = More groups
search-terms-too-long = The terms can have { $most } characters in all, and { $line } on one line.
search-terms-bad-group = Line { $line } needs from 2 to 20 terms, with commas between them.
search-terms-bad-term = Line { $line }: “{ $term }” must have from 1 to 4 words, and at most 60 characters.
