export-button = 내 노트 내보내기
export-coming = 노트를 묶고 있어요. DM으로 보내 드릴게요.
export-here = 노트 { $count }개를 마크다운으로 묶었어요. 이런 zip 파일을 저에게 보내면 다시 가져올 수 있어요.
export-empty = 아직 내보낼 노트가 없어요.
export-folder-in-use = { $folder } 폴더가 비어 있지 않아요. 덮어쓰지 않도록 새 폴더를 지정해 주세요.

import-running = { $name } 가져오는 중…
import-done = { $name } 가져오기 완료: { $added }개 추가, { $known }개는 이미 있음, { $unread }개는 읽지 못함. 내 보관함에서 나만 볼 수 있어요.
import-no-notes = { $name }에 마크다운 파일이 없어요. 노트에 첨부하려면 초안의 스레드에 보내 주세요.
import-not-downloaded = { $name } 파일을 받을 수 없어요. { $megabytes }MB 이하의 zip 파일을 Slack에 직접 올려 주세요.
import-zip-damaged = { $name } 파일이 손상되었거나 zip 파일이 아니에요.
import-zip-too-large = { $name } 파일이 너무 커요. 나눠서 보내 주세요. ({ $detail })
import-file-too-large = 노트 하나는 { $kilobytes }KB까지예요
import-file-empty = 빈 파일이에요
import-file-not-text = 이름이나 내용이 UTF-8이 아니에요. UTF-8로 저장해 주세요
import-file-encrypted = 암호가 걸려 있어요
import-file-unreadable = 파일을 읽을 수 없어요 ({ $detail })
import-file-front-matter = 머리말을 읽을 수 없어요 ({ $detail })
