// Block Kit's interactive elements.

import { h, isEnter } from "./dom.js";
import { ask, openMenu } from "./overlays.js";
import { act, typed, world } from "./store.js";
import { asTyped, follow, textOf } from "./text.js";
import { wallClock, word } from "./words.js";

/** An image held by the workspace. One from elsewhere is never fetched, and shows as its description. */
export function image({ slack_file: file, alt_text: alt }) {
  const id = file?.id ?? file?.url.split("/").pop();
  return id ? h("img", { src: `/files/-/${encodeURIComponent(id)}`, alt }) : h("span.no-image", {}, `🖼 ${alt}`);
}

const optionsOf = (element) => element.options ?? element.option_groups.flatMap((group) => group.options);

/** The `[value, label]` pairs that a select offers. */
function choices(element) {
  if (element.type.endsWith("static_select")) return optionsOf(element).map((one) => [one.value, textOf(one.text)]);
  if (element.type.endsWith("users_select")) return world.people.map((one) => [one.id, one.real_name]);
  const { include, exclude_external_shared_channels: internalOnly } = element.filter ?? {};
  const kinds = element.type.endsWith("channels_select") ? ["public"] : (include ?? ["public", "private"]);
  return world.channels
    .filter((one) => !one.is_im && !one.is_archived && !(internalOnly && one.is_ext_shared))
    .filter((one) => kinds.includes(one.is_private ? "private" : "public"))
    .map((one) => [one.id, `${one.is_private ? "🔒" : "#"} ${one.name}`]);
}

function selectOf(element, offered, onchange) {
  const prompt = h("option", { value: "" }, element.placeholder ? textOf(element.placeholder) : word("choose"));
  return h(
    "select.field",
    { onchange },
    prompt,
    offered.map(([value, label]) => h("option", { value }, label)),
  );
}

function select({ element, current, send }) {
  const field = selectOf(element, choices(element), () => send([field.value]));
  field.value = current[0] ?? "";
  return field;
}

function multiSelect({ element, current, send }) {
  const box = h("div.multi");
  const offered = choices(element);
  const draw = (chosen) => {
    const change = async (next) => (await send(next)) && draw(next);
    const chips = chosen.map((value) => {
      const label = offered.find(([id]) => id === value)?.[1] ?? value;
      return h("button.chip", { onclick: () => change(chosen.filter((other) => other !== value)) }, label, " ✕");
    });
    const rest = offered.filter(([value]) => !chosen.includes(value));
    box.replaceChildren(
      ...chips,
      selectOf(element, rest, (event) => change([...chosen, event.target.value])),
    );
  };
  draw(current);
  return box;
}

function ticks({ element, current, send, field }) {
  const type = element.type === "checkboxes" ? "checkbox" : "radio";
  const items = element.options.map(({ value, text, description }) => {
    const tick = h("input", { type, value, name: field, checked: current.includes(value) });
    return h("label", {}, tick, h("span", {}, textOf(text), description && h("small", {}, textOf(description))));
  });
  const onchange = () => send([...group.querySelectorAll(":checked")].map((tick) => tick.value));
  const group = h("div.ticks", { onchange }, items);
  return group;
}

function textInput({ element, block, current, send, field }) {
  const rich = element.type === "rich_text_input";
  const input = h(rich || element.multiline ? "textarea.field" : "input.field", {
    "data-field": field,
    placeholder: element.placeholder && textOf(element.placeholder),
    maxlength: element.max_length ?? (rich ? null : 3000),
    autofocus: element.focus_on_load,
    rows: rich ? 8 : 4,
    oninput: () => typed.set(field, input.value),
    // A redraw after Enter removes the field, which fires `change` for what was already sent.
    onchange: () => input.value !== input.dataset.sent && send([input.value], false),
    onkeydown: (event) => {
      if (!block.dispatch_action || !isEnter(event)) return;
      event.preventDefault();
      input.dataset.sent = input.value;
      send([input.value]);
    },
  });
  input.value = typed.get(field) ?? (rich ? asTyped(current[0]) : (current[0] ?? ""));
  return input;
}

function picker(type, toField = (value) => value, fromField = (value) => value) {
  return ({ current, send }) => {
    const value = current.length > 0 && toField(current[0]);
    return h("input.field.picker", {
      type,
      value,
      onchange: ({ target }) => send([target.value && fromField(target.value)]),
    });
  };
}

function fileInput({ element, operate }) {
  const input = h("input.field", {
    type: "file",
    multiple: element.max_files !== 1,
    accept: element.filetypes?.map((type) => `.${type}`).join(),
    onchange: async () => (await operate({ dispatch: false }, [...input.files])) || (input.value = ""),
  });
  return input;
}

function button({ element, send }) {
  const onclick = async () => (await send([])) && element.url && follow(element.url);
  return h(`button.button.${element.style ?? ""}`, { onclick }, textOf(element.text));
}

function overflow({ element, send }) {
  const choose = async (option) => (await send([option.value])) && option.url && follow(option.url);
  const items = element.options.map((option) => [textOf(option.text), () => choose(option)]);
  const onclick = (event) => openMenu(event.currentTarget, items);
  return h("button.button.overflow", { onclick, "aria-label": word("more") }, "⋯");
}

const BY_TYPE = {
  button,
  overflow,
  checkboxes: ticks,
  radio_buttons: ticks,
  file_input: fileInput,
  datepicker: picker("date"),
  timepicker: picker("time"),
  datetimepicker: picker(
    "datetime-local",
    (seconds) => wallClock(seconds).toISOString().slice(0, 16),
    (local) => String(Date.parse(`${local}Z`) / 1000 - world.utc_offset),
  ),
};

function confirmed({ title, text, confirm, deny, style }) {
  return ask({ title: textOf(title), text: textOf(text), confirm: textOf(confirm), deny: textOf(deny), style });
}

/** The values that an element holds: those in the view's state, or its initial ones. */
function currentOf(element, state) {
  const held = Object.entries(state ?? element).find(([key]) => (state ? key !== "type" : key.startsWith("initial_")));
  return [held?.[1] ?? []].flat().map((item) => item.value ?? item);
}

export const fieldName = (origin, block, element) => [origin.id, block.block_id, element.action_id].join("/");

/** `origin` is where the block is shown: `{surface, id, ts, values}`. */
export function drawElement(element, block, origin) {
  if (element.type === "image") return image(element);
  const target = { surface: origin.surface, ts: origin.ts, block_id: block.block_id, action_id: element.action_id };
  const operate = (details, files) => act({ do: "operate", ...target, ...details }, files);
  const send = async (values, dispatch = true) =>
    (!element.confirm || (await confirmed(element.confirm))) && operate({ values, dispatch });
  const current = currentOf(element, origin.values?.[block.block_id]?.[element.action_id]);
  const selector = element.type.startsWith("multi_") ? multiSelect : select;
  const draw = BY_TYPE[element.type] ?? (element.type.endsWith("_select") ? selector : textInput);
  const drawn = draw({ element, block, current, send, operate, field: fieldName(origin, block, element) });
  drawn.dataset.actionId = element.action_id;
  if (block.label) drawn.ariaLabel = textOf(block.label);
  return drawn;
}
