// Slack's text forms: plain_text, mrkdwn and rich_text.

import { h } from "./dom.js";
import { channel, go, person, placeOf, world } from "./store.js";
import { TIME, formatTime, wallClock } from "./words.js";

const ENTITIES = { "&lt;": "<", "&gt;": ">", "&amp;": "&" };
const STYLES = [
  ["code", "code", "`"],
  ["strike", "s", "~"],
  ["italic", "em", "_"],
  ["bold", "strong", "*"],
];
const INLINE = /`([^`\n]+)`|<([^<>\n]+)>|(?<![\p{L}\p{N}])([*_~])(?=\S)((?:<[^<>\n]+>|[^\n<])+?)\3(?![\p{L}\p{N}])/gu;

const unescape = (text) => text.replace(/&(lt|gt|amp);/g, (entity) => ENTITIES[entity]);
const glyph = (name) => (Object.hasOwn(world.emoji, name) ? world.emoji[name] : `:${name}:`);
export const withEmoji = (text) => text.replace(/:([a-z0-9_+-]+):/g, (_, name) => glyph(name));
const plain = (text) => withEmoji(unescape(text));

export const textOf = (object) => (object.type === "mrkdwn" ? mrkdwn(object.text) : plain(object.text));

const isSafe = (url) => /^(https?|mailto|slack):/.test(url) && URL.canParse(url);

export function follow(url) {
  if (!isSafe(url)) return;
  if (placeOf(url)) go(placeOf(url));
  else window.open(url, "_blank", "noreferrer");
}

function link(url, label) {
  if (!isSafe(url)) return label;
  const onclick = (event) => {
    event.preventDefault();
    follow(url);
  };
  return h("a", { href: url, onclick }, label);
}

const userName = (id) => `@${person(id)?.real_name ?? id}`;
const channelName = (id) => `#${channel(id)?.name ?? id}`;
const mention = (text) => h("span.mention", {}, text);
const channelLink = (id) => h("span.mention", {}, link(`${location.origin}/archives/${id}`, channelName(id)));

function date(seconds, format) {
  const styles = { date: "long", date_short: "medium", date_long: "full" };
  return format.replace(/\{(\w+?)(?:_pretty)?\}/g, (_, token) => {
    if (token === "date_num") return wallClock(seconds).toISOString().slice(0, 10);
    return formatTime(seconds, token.startsWith("time") ? TIME : { dateStyle: styles[token] ?? "medium" });
  });
}

/** What stands between `<` and `>`. */
function reference(inner) {
  const [, target, label] = inner.match(/^([^|]*)(?:\|(.*))?$/);
  if (target.startsWith("@")) return mention(userName(target.slice(1)));
  if (target.startsWith("#")) return channelLink(target.slice(1));
  if (target.startsWith("!date^")) return date(...target.split("^").slice(1));
  if (target.startsWith("!")) return mention(label ?? `@${target.slice(1)}`);
  return link(unescape(target), label ? inline(label) : unescape(target));
}

function inline(text) {
  const parts = [];
  let from = 0;
  for (const match of text.matchAll(INLINE)) {
    const [whole, code, inner, mark, styled] = match;
    parts.push(plain(text.slice(from, match.index)));
    if (code) parts.push(h("code", {}, unescape(code)));
    else if (inner) parts.push(reference(inner));
    else parts.push(h(STYLES.find((style) => style[2] === mark)[1], {}, inline(styled)));
    from = match.index + whole.length;
  }
  return [...parts, plain(text.slice(from))];
}

export function mrkdwn(text) {
  const quoted = (run, index) =>
    index % 2 ? h("blockquote", {}, inline(run.replace(/^(>|&gt;) ?/gm, "").trimEnd())) : inline(run);
  return text.split(/\n?```\n?([^]+?)\n?```\n?/).map((piece, index) => {
    return index % 2 ? h("pre", {}, unescape(piece)) : piece.split(/((?:^(?:>|&gt;).*\n?)+)/m).map(quoted);
  });
}

function richInline(item) {
  const draw = {
    link: () => link(item.url, item.text ?? item.url),
    user: () => mention(userName(item.user_id)),
    channel: () => channelLink(item.channel_id),
    usergroup: () => mention(`@${item.usergroup_id}`),
    broadcast: () => mention(`@${item.range}`),
    date: () => date(item.timestamp, item.format),
    emoji: () =>
      item.unicode
        ? String.fromCodePoint(...item.unicode.split("-").map((hex) => parseInt(hex, 16)))
        : glyph(item.name),
  };
  const content = draw[item.type]?.() ?? item.text ?? item.value;
  return STYLES.reduce((inner, [name, tag]) => (item.style?.[name] ? h(tag, {}, inner) : inner), content);
}

export function richText(block) {
  return block.elements.map((part) => {
    if (part.type !== "rich_text_list") {
      const tag = { rich_text_quote: "blockquote", rich_text_preformatted: "pre" }[part.type] ?? "div";
      return h(tag, {}, part.elements.map(richInline));
    }
    const items = part.elements.map((item) => h("li", {}, item.elements.map(richInline)));
    const list = h(part.style === "ordered" ? "ol" : "ul", { start: (part.offset ?? 0) + 1 }, items);
    list.style.marginLeft = `${(part.indent ?? 0) * 24}px`;
    return list;
  });
}

function typedInline(item) {
  const text =
    {
      link: item.text ? `[${item.text}](${item.url})` : item.url,
      user: `@${person(item.user_id)?.name}`,
      channel: channelName(item.channel_id),
      broadcast: `@${item.range}`,
      emoji: `:${item.name}:`,
    }[item.type] ??
    item.text ??
    "";
  const marked = (inner, [name, , mark]) =>
    item.style?.[name] ? inner.replace(/\S(.*\S)?/g, `${mark}$&${mark}`) : inner;
  return STYLES.reduce(marked, text);
}

/** A rich_text block as one would type it into the composer, for editing. */
export function asTyped(block) {
  const line = (part) => part.elements.map(typedInline).join("");
  const parts = (block?.elements ?? []).map((part) => {
    if (part.type === "rich_text_preformatted") return `\`\`\`\n${line(part)}\n\`\`\``;
    if (part.type === "rich_text_quote") return line(part).replace(/^/gm, "> ");
    if (part.type !== "rich_text_list") return line(part).replace(/\n$/, "");
    const marker = (index) => (part.style === "ordered" ? `${index + 1}.` : "-");
    return part.elements
      .map((item, index) => `${"  ".repeat(part.indent ?? 0)}${marker(index)} ${line(item)}`)
      .join("\n");
  });
  return parts.join("\n");
}
