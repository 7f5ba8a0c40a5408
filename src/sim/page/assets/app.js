// The frame around the conversation: top bar, sidebar and headings, and the loop that keeps the page current.

import { drawHome, drawModal } from "./blocks.js";
import { drawComposer } from "./composer.js";
import { $, h, show, sync, toast } from "./dom.js";
import { avatar, drawMessages } from "./messages.js";
import { act, changes, channel, go, me, place, placeOf, refresh, world } from "./store.js";
import { TIME, formatTime, inMyLanguage, language, word } from "./words.js";

const POLL_MS = 400;
const LONGEST_PRESS_MS = 1000;
/** How many messages each member has seen in each conversation. */
const seen = new Map();
let refusalsShown = null;

const onHome = () => world.channel === world.dm && place.tab === "home";
const sign = (one) => h("span.sign", {}, one.is_private ? "🔒" : "#");

function switcher() {
  const options = world.people
    .filter((one) => !one.is_bot && !one.deleted)
    .map((one) => {
      const role = (one.is_admin && word("admin")) || (one.is_restricted && word("guest"));
      const label = [one.real_name, role, one.locale.startsWith("ko") ? "한국어" : "English"]
        .filter(Boolean)
        .join(" · ");
      return h("option", { value: one.name, selected: one.id === world.me }, label);
    });
  const onchange = ({ target }) => {
    go({ member: target.value, tab: place.tab, channel: world.channel === world.dm ? null : world.channel });
  };
  return h(
    "label.row",
    {},
    h("small", {}, word("viewAs")),
    avatar(world.me),
    h("select", { id: "member", onchange }, options),
  );
}

function drawBar() {
  const hours = world.utc_offset / 3600;
  const now = formatTime(world.now, { weekday: "short", month: "short", day: "numeric", ...TIME });
  show($("#now"), now, () => h("span", {}, now, h("small", {}, ` UTC${hours < 0 ? "" : "+"}${hours}`)));
  const press = async (button) => {
    $("#clock").inert = true;
    await act({ do: "clock", button });
    $("#clock").inert = false;
  };
  const button = (label, index) => h("button", { "data-clock": index, onclick: () => press(index) }, label);
  sync(
    $("#clock-buttons"),
    world.clock_buttons.map(inMyLanguage).map((label, index) => [label, () => button(label, index)]),
  );
  show($("#switcher"), [world.me, world.people], switcher);
}

function unread(one) {
  const key = `${world.me}/${one.id}`;
  if (!seen.has(key) || (one.id === world.channel && !onHome())) seen.set(key, one.heard);
  return Math.max(0, one.heard - seen.get(key));
}

const badge = (count) => count > 0 && h("span.badge", {}, count);

function drawSidebar() {
  const entry = (one) => {
    const [name, count, current] = [one.name ?? "tilbot", unread(one), one.id === world.channel];
    const onclick = () => go({ channel: one.id, tab: one.is_im && !unread(channel(one.id)) ? "home" : "messages" });
    const attributes = { "data-channel": name, "aria-current": current && "page", onclick };
    const draw = () => h("button", attributes, one.is_im ? avatar(world.bot) : sign(one), name, badge(count));
    return [[one, count, current], draw];
  };
  const title = (tag, text) => [[tag, text], () => h(tag, {}, text)];
  sync($("#sidebar"), [
    title("h1", world.team),
    title("h2", word("channels")),
    ...world.channels.filter((one) => !one.is_im).map(entry),
    title("h2", word("apps")),
    entry(channel(world.dm)),
  ]);
}

function heading(open) {
  if (!open.is_im) {
    const notes = [open.is_ext_shared && "shared", open.is_archived && "archived"].filter(Boolean);
    return h(
      "div.row",
      {},
      h("h2", {}, sign(open), open.name),
      notes.map((note) => h("span.tag", {}, word(note))),
    );
  }
  const tab = (name) => {
    const attributes = { role: "tab", "data-tab": name, "aria-selected": String(place.tab === name) };
    return h(
      "button",
      { ...attributes, onclick: () => go({ tab: name }) },
      word(name),
      name !== "home" && badge(unread(open)),
    );
  };
  return h(
    "div",
    {},
    h("div.row", {}, avatar(world.bot), h("h2", {}, "tilbot"), h("span.tag", {}, word("app"))),
    h("div.tabs", { role: "tablist" }, ["home", "messages"].map(tab)),
  );
}

function drawThread() {
  const messages = world.messages.filter((message) => [message.ts, message.thread_ts].includes(place.thread));
  $("#thread").hidden = !place.thread || messages.length === 0;
  if ($("#thread").hidden) return;
  const cross = () => h("button.icon", { id: "thread-close", "aria-label": word("close"), onclick: () => go({}) }, "✕");
  show($("#thread-heading"), language(), () => h("div.row", {}, h("h2", {}, word("thread")), cross()));
  drawComposer($("#thread-composer"), place.thread);
  drawMessages($("#replies"), messages, place.thread);
}

function draw() {
  const open = channel(world.channel);
  document.documentElement.lang = language();
  document.body.dataset.member = me().name;
  drawBar();
  drawSidebar();
  show($("#heading"), [open, place.tab, language(), unread(open)], () => heading(open));
  $("#home").hidden = !onHome();
  $("#messages").hidden = onHome();
  $("#composer").hidden = onHome() || Boolean(open.is_archived);
  drawHome();
  drawComposer($("#composer"));
  drawMessages(
    $("#messages"),
    world.messages.filter((message) => message.top),
    `${open.id}/${place.tab}`,
  );
  drawThread();
  drawModal();
  world.refusals.slice(refusalsShown ?? Infinity).forEach((refusal) => toast(`Slack refused ${refusal}`));
  refusalsShown = world.refusals.length;
}

async function poll() {
  const reached = await refresh().then(
    () => true,
    () => false,
  );
  document.body.classList.toggle("offline", !reached);
  setTimeout(poll, POLL_MS);
}

// A button that is replaced or moved between press and release gets no click, so that drawing is left to the next poll.
let pressedUntil = 0;
// A native menu swallows the release.
addEventListener("pointerdown", () => (pressedUntil = performance.now() + LONGEST_PRESS_MS));
addEventListener("click", () => (pressedUntil = 0), { capture: true });
changes.addEventListener("change", () => performance.now() < pressedUntil || draw());
await go(placeOf(location.href) ?? { tab: "home" });
history.replaceState(null, "", "/");
poll();
