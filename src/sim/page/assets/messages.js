// Lists of messages: a conversation, or one thread.

import { drawBlock } from "./blocks.js";
import { h, isEnter, sync } from "./dom.js";
import { ask, openMenu } from "./overlays.js";
import { act, go, me, person, place, typed, world } from "./store.js";
import { asTyped, mrkdwn, withEmoji } from "./text.js";
import { DAY, TIME, formatTime, language, word } from "./words.js";

const REACTIONS = "+1 bookmark tada eyes fire heart clap pray bulb rocket 100 white_check_mark".split(" ");
const COLOURS = ["#d9534f", "#3b7dd8", "#c77700", "#7a5bd0", "#1d8f9e", "#c2488f", "#5f8a2b"];

export function avatar(id) {
  if (id === world.bot) return h("img.avatar", { src: "/page/assets/icon.svg", alt: "" });
  const face = h("span.avatar", {}, [...(person(id)?.real_name ?? "·")][0].toUpperCase());
  face.style.background = COLOURS[world.people.indexOf(person(id)) % COLOURS.length] ?? "#bbb";
  return face;
}

const openThread = (message) => go({ thread: message.thread_ts ?? message.ts });

function react(message, name) {
  const mine = message.reactions?.some((one) => one.name === name && one.users.includes(world.me));
  act({ do: "react", ts: message.ts, name, add: !mine });
}

async function remove(message) {
  const words = { title: word("delete"), text: word("deleteSure"), confirm: word("delete"), deny: word("cancel") };
  if (await ask({ ...words, style: "danger" })) act({ do: "delete", ts: message.ts });
}

function tools(message, list) {
  const own = message.user === world.me;
  const more = [
    ...world.shortcuts.map(([name, id]) => [name, () => act({ do: "shortcut", ts: message.ts, callback_id: id })]),
    [word("copyLink"), () => navigator.clipboard.writeText(message.permalink)],
    own && [word("edit"), () => go({ thread: place.thread, editing: `${list}/${message.ts}` })],
    (own || me().is_admin) && [word("delete"), () => remove(message)],
  ].filter(Boolean);
  const emoji = REACTIONS.map((name) => [withEmoji(`:${name}:`), () => react(message, name)]);
  const tool = (name, icon, onclick) => h("button.icon", { "data-tool": name, title: word(name), onclick }, icon);
  return h(
    "div.tools",
    {},
    tool("react", "🙂", (event) => openMenu(event.currentTarget, emoji, "emoji")),
    list === "messages" && tool("reply", "💬", () => openThread(message)),
    tool("more", "⋮", (event) => openMenu(event.currentTarget, more)),
  );
}

function editor(message) {
  const field = `edit/${message.ts}`;
  const stop = () => {
    typed.delete(field);
    go({ thread: place.thread });
  };
  const save = async () => (await act({ do: "edit", ts: message.ts, text: input.value })) && stop();
  const onkeydown = (event) => {
    if (event.key === "Escape") stop();
    if (!isEnter(event)) return;
    event.preventDefault();
    save();
  };
  const input = h("textarea.field", { "data-field": field, onkeydown, oninput: () => typed.set(field, input.value) });
  input.value = typed.get(field) ?? asTyped(message.blocks?.[0]);
  queueMicrotask(() => input.focus());
  const buttons = [
    h("button.button", { onclick: stop }, word("cancel")),
    h("button.button.primary", { onclick: save }, word("save")),
  ];
  return h("div.editor", {}, input, h("div.row", {}, buttons));
}

function attachment(file) {
  if (file.mode === "tombstone") return null;
  const href = new URL(file.permalink).pathname;
  if (file.mimetype.startsWith("image/")) return h("a.picture", { href }, h("img", { src: href, alt: file.name }));
  const size = file.size < 1024 ? `${file.size} B` : `${Math.round(file.size / 1024)} KB`;
  return h("a.file", { href }, h("b", {}, file.filetype.slice(0, 4)), h("span", {}, file.title, h("small", {}, size)));
}

function content(message) {
  const origin = { surface: message.ephemeral ? "ephemeral" : "message", id: message.ts, ts: message.ts };
  if (!message.blocks?.length) return h("div.prose", {}, mrkdwn(message.text));
  return h(
    "div.blocks",
    {},
    message.blocks.map((block) => drawBlock(block, origin)),
  );
}

function reactions(message) {
  const pill = ({ name, users, count }) => {
    const attributes = { "data-reaction": name, "aria-pressed": String(users.includes(world.me)) };
    return h(
      "button.reaction",
      { ...attributes, onclick: () => react(message, name) },
      withEmoji(`:${name}: ${count}`),
    );
  };
  return message.reactions && h("div.reactions", {}, message.reactions.map(pill));
}

const replyCount = ({ reply_count: count }) => (count === 1 ? word("oneReply") : `${count}${word("replies")}`);

function drawMessage(message, list, editing, highlighted) {
  const author = person(message.user);
  const classes = [message.ephemeral ? "ephemeral" : "", highlighted ? "highlight" : "", message.subtype ?? ""];
  const drawn = h(
    `article.message.${classes.join(".")}`,
    { "data-ts": message.ts, "data-user": author?.name },
    avatar(message.user),
    h(
      "div.body",
      {},
      h(
        "div.byline",
        {},
        h("strong", {}, author?.real_name),
        author?.is_bot && h("span.tag", {}, word("app")),
        h("time", {}, formatTime(message.ts, TIME)),
        message.edited && !author?.is_bot && h("small", {}, word("edited")),
        message.ephemeral && h("small", {}, `· ${word("onlyYou")}`),
      ),
      editing ? editor(message) : content(message),
      message.files?.map(attachment),
      reactions(message),
      list === "messages" &&
        message.reply_count &&
        h(
          "button.thread-link",
          { onclick: () => openThread(message) },
          message.reply_users.map(avatar),
          replyCount(message),
        ),
    ),
    !message.ephemeral && author && tools(message, list),
  );
  if (highlighted) queueMicrotask(() => drawn.scrollIntoView({ block: "center" }));
  return drawn;
}

/** Draws a list, and follows its end unless the member has scrolled away. */
export function drawMessages(container, messages, where) {
  const atEnd = container.scrollHeight - container.scrollTop - container.clientHeight < 40;
  const moved = container.dataset.where !== where;
  container.dataset.where = where;
  const rule = (text, key) => [[text, key], () => h("div.rule", {}, h("span", {}, text))];
  const items = messages.flatMap((message, index) => {
    const day = formatTime(message.ts, DAY);
    const startsDay = index === 0 || day !== formatTime(messages[index - 1].ts, DAY);
    const looks = [container.id, place.editing === `${container.id}/${message.ts}`, place.highlight === message.ts];
    const item = [[message, looks, world.me], () => drawMessage(message, ...looks)];
    if (container.id === "messages") return startsDay ? [rule(day, message.ts), item] : [item];
    return message.reply_count ? [item, rule(replyCount(message))] : [item];
  });
  sync(container, items.length ? items : [[language(), () => h("p.empty", {}, word("empty"))]]);
  if (atEnd || moved) container.scrollTop = container.scrollHeight;
}
