// The box that messages and slash commands are typed into.

import { h, isEnter, show, sync } from "./dom.js";
import { act, typed, world } from "./store.js";
import { word } from "./words.js";

function suggestions(input) {
  const offered = world.commands.filter(([command]) => input.value.startsWith("/") && command.startsWith(input.value));
  return offered.map(([command, description]) => {
    const onclick = () => {
      input.value = `${command} `;
      input.dispatchEvent(new Event("input"));
      input.focus();
    };
    return [command, () => h("button", { onclick }, h("strong", {}, command), h("small", {}, description))];
  });
}

function box(field, thread) {
  let files = [];
  const [hints, chips] = [h("div.hints"), h("div.chips")];
  const change = (text, attached) => {
    if (input.value !== text) input.value = text;
    typed.set(field, text);
    files = attached;
    sync(hints, thread ? [] : suggestions(input));
    const without = (file) =>
      change(
        input.value,
        files.filter((other) => other !== file),
      );
    chips.replaceChildren(...files.map((file) => h("button.chip", { onclick: () => without(file) }, `${file.name} ✕`)));
  };
  const send = async () => {
    const [text, attached] = [input.value, files];
    if (!text.trim() && attached.length === 0) return;
    change("", []);
    const isCommand = world.commands.some(([command]) => command.split(" ")[0] === text.split(/\s/)[0]);
    const sent = await act({ do: isCommand ? "command" : "say", text, ts: thread }, attached);
    if (!sent) change(text + input.value, [...attached, ...files]);
  };
  const input = h("textarea", {
    rows: 1,
    placeholder: word(thread ? "reply" : "write"),
    oninput: () => change(input.value, files),
    onpaste: (event) => change(input.value, [...files, ...event.clipboardData.files]),
    onkeydown: (event) => {
      if (!isEnter(event)) return;
      event.preventDefault();
      send();
    },
  });
  const attach = () => {
    change(input.value, [...files, ...chooser.files]);
    chooser.value = "";
  };
  const chooser = h("input", { type: "file", multiple: true, hidden: true, onchange: attach });
  change(typed.get(field) ?? "", []);
  return h(
    "div.box",
    {},
    hints,
    input,
    chips,
    h(
      "div.row",
      {},
      chooser,
      h("button.icon.attach", { title: word("attach"), onclick: () => chooser.click() }, "+"),
      h("button.button.primary.send", { onclick: send }, word("send")),
    ),
  );
}

/** Each member, conversation and thread keeps its own unsent text. */
export function drawComposer(form, thread) {
  const field = ["composer", world.me, world.channel, thread].join("/");
  show(form, field, () => box(field, thread));
}
