// The workspace as last fetched, where the member is in it, and acting on it.

import { toast } from "./dom.js";

export const world = {};
export const place = {
  member: new URLSearchParams(location.search).get("member") ?? sessionStorage.getItem("member"),
  channel: null,
  tab: "home",
  thread: null,
  highlight: null,
  editing: null,
};
/** Text typed into fields, which outlives redraws. */
export const typed = new Map();
export const changes = new EventTarget();

export const person = (id) => world.people.find((one) => one.id === id);
export const channel = (id) => world.channels.find((one) => one.id === id);
export const me = () => person(world.me);

let requests = 0;
let newestDrawn = 0;

export async function refresh() {
  const request = ++requests;
  const query = new URLSearchParams({ member: place.member ?? "", channel: place.channel ?? "" });
  const fetched = await (await fetch(`/page/state?${query}`)).json();
  if (request < newestDrawn) return;
  newestDrawn = request;
  Object.assign(world, fetched);
  changes.dispatchEvent(new Event("change"));
}

let queue = Promise.resolve();

/** Sends deeds one after another, so that what was typed arrives before the submission. Resolves to success. */
export function act(deed, files = []) {
  const from = { member: world.me, channel: world.channel };
  const send = async () => {
    const body = JSON.stringify({ ...from, ...deed, files: await Promise.all(files.map(encode)) });
    const response = await fetch("/page/act", {
      method: "POST",
      headers: { "content-type": "application/json" },
      body,
    });
    if (!response.ok) toast(await response.text());
    await refresh();
    return response.ok;
  };
  queue = queue.then(send).catch((error) => toast(error.message));
  return queue;
}

async function encode(file) {
  const bytes = new Uint8Array(await file.arrayBuffer());
  return { name: file.name, hex: Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("") };
}

export async function go(to) {
  Object.assign(place, { thread: null, highlight: null, editing: null }, to);
  // Answers already on their way are for the place just left.
  newestDrawn = requests + 1;
  await refresh();
  sessionStorage.setItem("member", me().name);
  if (to.tab && world.channel === world.dm) act({ do: "open_tab", tab: to.tab });
}

/** The place that a link names, if it is in this workspace. */
export function placeOf(href) {
  const url = new URL(href);
  if (url.protocol === "slack:") return { channel: null, tab: url.searchParams.get("tab") ?? "home" };
  const found = url.port === location.port && url.pathname.match(/^\/archives\/(\w+)(?:\/p(\d+)(\d{6}))?/);
  if (!found) return null;
  const highlight = found[2] && `${found[2]}.${found[3]}`;
  return { channel: found[1], tab: "messages", highlight, thread: url.searchParams.get("thread_ts") };
}
