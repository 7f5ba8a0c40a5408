post-remove = 내리기
post-remove-title = 글 내리기
post-remove-about = 검색, 다이제스트, 참여 현황에서 영구히 빠져요. 공유된 TIL은 채널에서 삭제되고 비공개 노트로 돌아가요. 멤버가 직접 쓴 메시지는 Slack에 그대로 남아요.
post-link = 메시지 링크
post-removed = 글을 내렸어요.
post-removed-notice = 공유하신 TIL “{ $title }” 글을 관리자가 채널에서 내렸어요. 비공개 노트로는 그대로 남아 있어요.
post-unknown = 이 링크에 해당하는 글이 없어요. 기술 채널의 메시지만 내릴 수 있고, 스레드 답글은 해당하지 않아요.
post-bad-link = 메시지 링크가 아니에요. 메시지 메뉴에서 “링크 복사”를 눌러 주세요.
