tab-admin = 관리
admin-page-setup = 설정
admin-page-audit = 감사 기록
admin-setup-welcome =
    {"*"}tilbot에 오신 것을 환영해요*
    노트를 공유할 채널과 주간 다이제스트를 받을 채널을 골라 주세요. 1분이면 끝나요.
admin-setup-start = 설정 시작
admin-setup-change = 변경
admin-none = 없음
admin-tech-channels = 기술 채널
admin-tech-channels-hint = 노트를 공유하고 다이제스트에 실을 글을 모으는 채널이에요. 공개 채널만 고를 수 있어요.
admin-digest-channel = 다이제스트 채널
admin-digest-channel-hint = 고르지 않으면 주간 다이제스트가 올라가지 않아요.
admin-zone = 시간대
admin-zone-hint = Asia/Seoul처럼 입력해 주세요. 알림, 정리, 다이제스트가 이 시간대를 따라요.
admin-language = 채널 글의 언어
admin-language-hint = 홈과 DM은 항상 각자의 Slack 언어로 보여요.
admin-retention = 메시지 사본 보관 기간
admin-retention-forever = 계속 보관
admin-retention-hint = 회사에 보존 정책이 있다면 그 기간을 90d(90일), 2y(2년)처럼 입력해 주세요. 기간이 지난 글은 검색, 다이제스트, 북마크, 참여 현황에서 빠지고 노트는 그대로 남아요. 비워 두면 계속 보관해요.
admin-audit-about = 최근의 관리 변경, 내보내기, 코드 조회 기록이에요. 더 보려면 `tilbot audit`을 쓰세요.
