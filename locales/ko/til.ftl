tab-today = 오늘 배운 것

til-help-summary = tilbot 사용법
til-help =
    {"*"}오늘 배운 것을 기록해 보세요*
    • `/til 내용` 노트를 바로 저장해요.
    • `/til` 만 입력하거나 저에게 메시지를 보내면 초안이 열려요. 스레드에 쓰고 완료를 누르세요.
    • `/til search 검색어` 내 노트와 북마크, 공유된 글을 검색해요.
    • `#태그` 는 어디에나 붙일 수 있어요. 메시지의 ⋮ 메뉴나 🔖 반응으로 보관함에 담아요.
    노트는 공유를 누르기 전까지 나만 볼 수 있어요. 모든 노트는 홈 탭에 있어요.
til-offer = 혹시 노트로 남기려던 내용인가요?
til-offer-button = 노트로 저장

today-write = TIL 쓰기
today-streak = { $days ->
    [0] *오늘은 무엇을 배웠나요?*
   *[other] *🔥 { $days }일 연속 기록 중*
}
today-empty = 오늘은 아직 기록이 없어요. 버튼을 누르거나, 어디서든 `/til` 뒤에 한 줄을 쓰거나, 저에게 메시지를 보내 보세요.
today-drafts = 작성 중
today-notes = 오늘의 노트
today-trash = 최근 삭제된 초안
today-draft-started = { $time }에 시작
today-draft-doomed = 완료하거나 고치지 않으면 { $time }에 삭제돼요
today-trash-until = { $time }까지 복원할 수 있어요

note-title = 노트
note-saved = ✅ 저장했어요. 공유하기 전까지는 나만 볼 수 있어요.
note-private = 나만 보기
note-open = 열기
note-share = 공유
note-unshare = 공유 취소
note-edit = 수정
note-delete = 삭제
note-deleted = 삭제된 노트예요.
note-delete-private = 노트를 삭제하면 되돌릴 수 없어요.
note-delete-shared = 노트를 삭제하면 되돌릴 수 없고, 채널에 공유한 글도 함께 지워져요.
note-page = { $page } / { $pages }쪽
note-markdown-part = { $parts ->
    [1] 마크다운
   *[other] 마크다운 ({ $part }/{ $parts })
}
note-empty = 아직 내용이 없어요. 먼저 내용을 써 주세요.
note-too-long = 노트 하나는 { $kilobytes }KB까지예요. 둘로 나눠 주세요.
note-too-long-to-edit = Slack에서 수정하기에는 너무 긴 노트예요. 내보내서 파일을 고친 뒤 다시 가져와 주세요.
note-not-yours = 삭제되었거나 내 노트가 아니에요.
note-changed-meanwhile = 방금 노트가 바뀌었어요. 다시 확인해 주세요.

draft-summary = 새 TIL 초안
draft-opener =
    {"*"}✍️ 오늘은 무엇을 배웠나요?*
    이 메시지의 스레드에 써 주세요. 며칠에 걸쳐 써도 괜찮아요. 다 쓰면 완료를 누르세요.
draft-card = ✍️ 초안을 만들었어요. 이 스레드에 이어서 쓰고, 다 쓰면 완료를 누르세요.
draft-opened-elsewhere = DM에 초안을 열고 있어요. 그 스레드에 쓰고 완료를 누르세요.
draft-done = 완료
draft-discard = 버리기
draft-discard-question = 초안을 버려요. 보낸 메시지는 스레드에 그대로 남아요.
draft-discarded = 버린 초안이에요.
draft-restore = 복원
draft-blank = (아직 내용 없음)
draft-kept = 나만 보는 노트로 보관했어요: { $title }
draft-already-finished = 이미 완료한 노트예요. 삭제는 홈에서 할 수 있어요.
draft-closed = 닫힌 초안이라 여기에 더 쓴 내용은 저장되지 않아요. 홈에서 노트를 수정하거나 새 메시지를 보내 주세요.
draft-unreadable = 지금은 Slack에서 스레드를 읽을 수 없어요. 초안은 그대로 있으니 잠시 후 다시 눌러 주세요.

thread-changed = 이 스레드의 메시지가 수정되거나 삭제됐지만, 저장된 노트에는 예전 내용이 그대로 남아 있어요.
thread-changed-shared = 이 스레드의 메시지가 수정되거나 삭제됐지만, 저장된 노트와 공유한 글에는 예전 내용이 그대로 남아 있어요.
thread-follow = 노트에 반영하기
thread-followed = 스레드의 내용을 노트에 반영했어요.

share-byline = 💡 @{ $name } 님의 TIL
share-continued = 스레드에서 이어져요.
share-cut = 노트가 너무 길어 일부만 올렸어요. 나머지는 `/til 검색`에서 찾아 읽을 수 있어요.
share-include = 함께 공유할 첨부 파일과 비공개 인용
share-include-about = 선택하지 않은 항목은 내 노트에 남고 나만 볼 수 있어요. 인용의 링크는 함께 공유돼요.{ $unlisted ->
    [0] {""}
   *[other] {" "}여기에 다 담지 못한 { $unlisted }개는 빠져요.
}
share-nothing-left = 모두 빼면 공유할 내용이 없어요.
share-channel = 채널
share-done = { $channel } 채널에 공유했어요.
share-done-summary = 공유했어요.
share-files-left-out = { $megabytes }MB보다 크거나 Slack 밖에 있는 파일 { $count }개는 빠졌어요.
share-now-external = #{ $channel } 채널이 다른 회사와 공유되고 있어요. 공유를 취소한 뒤 수정해 주세요.
share-already = 이미 공유한 노트예요.
share-not-tech = 기술 채널이 아니에요.
share-no-channel = 아직 공유할 기술 채널이 없어요. 관리자에게 관리 탭에서 설정해 달라고 요청해 주세요.
share-no-channel-guest = 참여 중인 기술 채널이 없어 공유할 수 없어요.

reminder-deletion = ⏰ 완료하지 않은 노트가 { $count }개 있어요. { $time }에 삭제돼요.
reminder-midnight = { $day } 밤 자정
reminder-moment = { $time }
reminder-no-deletion = ⏰ 완료하지 않은 노트가 { $count }개 있어요.
reminder-continued = 완료하지 않은 노트가 더 있어요.
reminder-keep = 노트로 보관
reminder-footer = { $more ->
    [0] {""}
   *[other] 나머지 { $more }개는 이 메시지의 스레드에 있어요.{" "}
}보관을 누르면 나만 보는 노트가 돼요. 이어서 쓴 초안은 삭제되지 않고, 삭제된 초안도 30일 동안 홈에서 복원할 수 있어요.
reminders-are-on = 알림이 켜져 있어요. 완료하지 않은 초안을 삭제하기 전에 알려 드려요.
reminders-are-off = 알림이 꺼져 있어요. 초안은 삭제되지 않아요.
reminders-turn-off = 알림 끄기
reminders-turn-on = 알림 켜기
