// The page's own words and times, in the member's language.

import { me, world } from "./store.js";

const WORDS = {
  channels: ["Channels", "채널"],
  apps: ["Apps", "앱"],
  app: ["APP", "앱"],
  home: ["Home", "홈"],
  messages: ["Messages", "메시지"],
  thread: ["Thread", "스레드"],
  viewAs: ["View as", "멤버"],
  admin: ["admin", "관리자"],
  guest: ["guest", "게스트"],
  shared: ["Shared with another company", "외부 조직과 공유됨"],
  archived: ["Archived", "보관됨"],
  write: ["Write a message, or / for commands", "메시지를 쓰거나 /로 명령어를 입력하세요"],
  reply: ["Reply in thread", "스레드에 댓글 달기"],
  oneReply: ["1 reply", "1개의 댓글"],
  replies: [" replies", "개의 댓글"],
  send: ["Send", "보내기"],
  attach: ["Attach files", "파일 첨부"],
  react: ["Add reaction", "반응 추가"],
  more: ["More actions", "추가 작업"],
  edit: ["Edit message", "메시지 편집"],
  edited: ["(edited)", "(편집됨)"],
  delete: ["Delete message", "메시지 삭제"],
  deleteSure: ["This cannot be undone.", "되돌릴 수 없습니다."],
  copyLink: ["Copy link", "링크 복사"],
  save: ["Save", "저장"],
  cancel: ["Cancel", "취소"],
  close: ["Close", "닫기"],
  onlyYou: ["Only visible to you", "나에게만 표시"],
  optional: ["(optional)", "(선택 사항)"],
  choose: ["Select…", "선택…"],
  pressEnter: ["↵ Press Enter to submit", "↵ Enter 키를 눌러 제출"],
  empty: ["No messages yet.", "아직 메시지가 없습니다."],
  noHome: ["Waiting for tilbot to draw Home…", "tilbot이 홈을 그리는 중…"],
};

export const language = () => (me().locale.startsWith("ko") ? "ko" : "en");
export const inMyLanguage = ([english, korean]) => (language() === "ko" ? korean : english);
export const word = (key) => inMyLanguage(WORDS[key]);

/** A time as a `Date` whose UTC fields read as the workspace's wall clock. */
export const wallClock = (seconds) => new Date((Number(seconds) + world.utc_offset) * 1000);
export const formatTime = (seconds, options) =>
  wallClock(seconds).toLocaleString(me().locale, { ...options, timeZone: "UTC" });

export const TIME = { hour: "2-digit", minute: "2-digit", hourCycle: "h23" };
export const DAY = { weekday: "long", month: "long", day: "numeric" };
