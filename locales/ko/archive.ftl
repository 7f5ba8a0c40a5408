tab-archive = 내 보관함

archive-empty = 아직 비어 있어요. 노트는 쓴 다음 날부터 여기에 모여요. 메시지는 ⋮ 메뉴의 북마크나 🔖 반응으로 담을 수 있어요.
archive-none-match = 조건에 맞는 항목이 없어요.
archive-everything = 전체
archive-notes = 노트만
archive-bookmarks = 북마크만
archive-all-tags = 모든 태그

bookmark-saved = 🔖 내 보관함에 담았어요. 나만 볼 수 있어요.
bookmark-add-remark = 메모 남기기
bookmark-remark = 메모
bookmark-remark-label = 나만 보는 메모
bookmark-remark-too-long = 메모는 { $most }자까지 쓸 수 있어요.
bookmark-go = 메시지로 이동
bookmark-remove = 빼기
bookmark-remove-question = 북마크를 빼면 메모도 함께 지워져요.
bookmark-gone = 더 이상 볼 수 없는 메시지예요.
bookmark-no-text = Slack에서 볼 수 있는 메시지
bookmark-not-yours = 이미 뺐거나 내 북마크가 아니에요.
bookmark-post-unavailable = 삭제되었거나 볼 수 없는 글이에요.
