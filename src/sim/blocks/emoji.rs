//! The common emoji, by their names in Slack.

const TABLE: &str = "+1 👍 thumbsup 👍 -1 👎 bookmark 🔖 tada 🎉 eyes 👀 fire 🔥 heart ❤️ clap 👏 pray 🙏 rocket 🚀 bulb 💡 \
    memo 📝 pencil 📝 pencil2 ✏️ writing_hand ✍️ books 📚 book 📖 ledger 📒 notebook 📓 bookmark_tabs 📑 smile 😄 \
    grinning 😀 joy 😂 blush 😊 wink 😉 sweat_smile 😅 slightly_smiling_face 🙂 thinking_face 🤔 sob 😭 wave 👋 \
    raised_hands 🙌 muscle 💪 ok_hand 👌 point_right 👉 100 💯 sparkles ✨ star ⭐ star2 🌟 zap ⚡ white_check_mark ✅ \
    heavy_check_mark ✔️ x ❌ warning ⚠️ no_entry ⛔ no_entry_sign 🚫 question ❓ exclamation ❗ information_source ℹ️ \
    lock 🔒 unlock 🔓 key 🔑 bell 🔔 no_bell 🔕 mag 🔍 link 🔗 paperclip 📎 pushpin 📌 label 🏷️ wastebasket 🗑️ gear ⚙️ \
    wrench 🔧 hammer_and_wrench 🛠️ calendar 📆 date 📅 spiral_calendar_pad 🗓️ alarm_clock ⏰ hourglass ⌛ \
    hourglass_flowing_sand ⏳ stopwatch ⏱️ clock9 🕘 trophy 🏆 crown 👑 first_place_medal 🥇 second_place_medal 🥈 \
    third_place_medal 🥉 sports_medal 🏅 gift 🎁 ticket 🎫 admission_tickets 🎟️ coffee ☕ seedling 🌱 bug 🐛 crab 🦀 \
    newspaper 📰 mega 📣 loudspeaker 📢 speech_balloon 💬 envelope ✉️ inbox_tray 📥 outbox_tray 📤 package 📦 \
    file_folder 📁 card_index_dividers 🗂️ page_facing_up 📄 clipboard 📋 bar_chart 📊 chart_with_upwards_trend 📈 \
    computer 💻 robot_face 🤖 bust_in_silhouette 👤 busts_in_silhouette 👥 globe_with_meridians 🌐 house 🏠 \
    repeat 🔁 arrows_counterclockwise 🔄 arrow_forward ▶️ arrow_backward ◀️ arrow_left ⬅️ arrow_right ➡️ \
    double_vertical_bar ⏸️ leftwards_arrow_with_hook ↩️ heavy_plus_sign ➕ large_green_square 🟩 white_large_square ⬜ \
    black_large_square ⬛ large_yellow_square 🟨 large_blue_square 🟦 white_small_square ▫️ black_small_square ▪️ \
    large_green_circle 🟢 large_yellow_circle 🟡 red_circle 🔴 white_circle ⚪ rotating_light 🚨 dart 🎯 palm_tree 🌴";

/// Pairs of name and glyph.
pub(in crate::sim) fn all() -> impl Iterator<Item = (&'static str, &'static str)> {
    let mut words = TABLE.split_whitespace();
    std::iter::from_fn(move || words.next().zip(words.next()))
}
