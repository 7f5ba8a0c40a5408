tab-admin = Admin
admin-page-setup = Setup
admin-page-audit = Audit trail
admin-setup-welcome =
    {"*"}Welcome to tilbot*
    Choose where notes are shared and where the weekly digest goes. It takes a minute.
admin-setup-start = Set up
admin-setup-change = Change
admin-none = None
admin-tech-channels = Tech channels
admin-tech-channels-hint = Notes are shared here, and their posts make up the digest. Public channels only.
admin-digest-channel = Digest channel
admin-digest-channel-hint = Without one, no weekly digest is posted.
admin-zone = Time zone
admin-zone-hint = A name such as Asia/Seoul. The reminder, the cleanup and the digest follow it.
admin-language = Language of channel posts
admin-language-hint = Home and DMs are always in each person's own Slack language.
admin-retention = Keep copies of messages for
admin-retention-forever = Forever
admin-retention-hint = If your company has a retention policy, enter its period, such as 90d or 2y. Older posts then leave search, digests, bookmarks and the report. Notes stay. Leave it empty to keep everything.
admin-audit-about = The latest admin changes, exports and looks at codes. `tilbot audit` shows more.
