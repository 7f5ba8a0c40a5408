search-label = Search
search-hint = Words to find, or a #tag to filter your archive
search-summary = Search results
search-all = { $count ->
    [1] 1 match for “{ $words }”
   *[other] { $count } matches for “{ $words }”
}
search-best = The best { $count } matches for “{ $words }”. Add a word to narrow them.
search-nothing = Nothing has every word of “{ $words }”. Try fewer words.
search-no-words = Give a word to look for, as in /til search partial index.
search-too-long = A search takes up to { $words } words and { $characters } characters.
search-bookmark = 🔖 Bookmark
search-back = Back to the archive
search-note-closed = That note is gone, or is not open to you.
