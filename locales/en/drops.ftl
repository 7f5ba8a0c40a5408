## The announcement

drop-left = { $left } of { $quantity } left
drop-ended-sold-out = Sold out: all { $quantity } have been claimed.
drop-ended-closed = Closed: { $issued } of { $quantity } were claimed.
drop-terms = First come, first served. One each.
drop-terms-audience = For those who shared in { $period }.
drop-terms-closes = Closes { $time } ({ $zone }).
drop-claim = Claim
drop-dm = Your code for { $title }:

## Refusals

drop-unknown = There is no drop { $id }.
drop-bad-title = A title is one line of 1 to { $most } characters.
drop-bad-quantity = The quantity is a whole number from 1 to { $most }.
drop-bad-closing = The closing time must be in the future, and after the opening time.
drop-bad-period = The period ends before it begins.
drop-audience-needs-channel = Only a drop with a channel can have an audience.
drop-keeps-door = A drop with a channel keeps one, and a drop for the API gets none. Cancel it and create another.
drop-has-opened = This drop has opened. It can be extended, topped up or closed.
drop-is-over = This drop has been closed or cancelled for good.
drop-in-review = This drop was closed after a backup was restored. Review it, then reopen or close it.
drop-not-in-review = Only a drop that awaits review can be reopened.
drop-not-later = That would close it sooner than it closes now.
drop-not-more = It already has { $quantity } coupons. Give a larger total.
drop-close-first = Its codes can still be won. Close or cancel it first.
drop-open-to-everyone = This drop is for everyone, so it has no list.
drop-added-and-removed = Someone is both added and removed.
drop-audience-frozen = The list can no longer be changed: it freezes at the opening.
drop-codes-are-generated = This drop's codes are generated, so it takes no list.
drop-too-few-codes = Too few codes: { $have } for { $need } coupons.
drop-code-used = The code in row { $row } is already in drop { $id }.
drop-code-malformed = In row { $row }, a code must be one line of 1 to { $limit } characters, with no space around it.

## Code lists

codes-too-large = A code list is at most { $megabytes } MB.
codes-too-many = A drop holds at most { $limit } codes.
codes-too-many-cells = A code list has at most { $columns } columns and { $cells } cells. Put each code on its own row.
codes-workbook = This is a workbook or an archive. Save the sheet as CSV UTF-8.
codes-not-text = The text in row { $row } is not UTF-8. Save the file as UTF-8.
codes-unclosed-quote = A quotation mark opens in row { $row } and is never closed.
codes-empty = The list holds no codes.
codes-ambiguous-column = It is not clear which column holds the codes. Name one of: { $columns }
codes-no-such-column = There is no column "{ $column }". Name one of: { $columns }
codes-heading-or-code = In row { $row }, "{ $text }" could be a heading or a code. Start the codes with a row that says "code".
codes-missing = There is no code in row { $row }.
codes-several = There seems to be more than one code in row { $row }. Put each on its own row.
codes-not-a-code = In row { $row }, "{ $text }" does not look like a code.
codes-ruined = In row { $row }, a spreadsheet turned the code into the number { $text }. Export it again with the column as text.
codes-duplicate = The code in row { $row } is a duplicate of row { $first }.
