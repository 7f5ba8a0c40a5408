// Block Kit's layout blocks, and the two views made of them: Home and the modal.

import { $, h, show, sync } from "./dom.js";
import { drawElement, fieldName, image } from "./elements.js";
import { act, typed, world } from "./store.js";
import { mrkdwn, richText, textOf } from "./text.js";
import { word } from "./words.js";

const prose = (text) => h("div.prose", {}, textOf(text));

const BY_TYPE = {
  divider: () => h("hr"),
  header: (block) => h("h3", {}, textOf(block.text)),
  image: (block) => [block.title && prose(block.title), image(block)],
  markdown: (block) => h("div.prose", {}, mrkdwn(block.text)),
  rich_text: (block) => h("div.prose", {}, richText(block)),
  context: (block) => block.elements.map((item) => (item.type === "image" ? image(item) : prose(item))),
  actions: (block, origin) => block.elements.map((element) => drawElement(element, block, origin)),
  section: (block, origin) => [
    h("div.body", {}, block.text && prose(block.text), block.fields && h("div.fields", {}, block.fields.map(prose))),
    block.accessory && drawElement(block.accessory, block, origin),
  ],
  input: (block, origin) => [
    h("div.label", {}, textOf(block.label), block.optional && h("small", {}, ` ${word("optional")}`)),
    drawElement(block.element, block, origin),
    block.hint && h("small", {}, textOf(block.hint)),
    block.dispatch_action && block.element.type === "plain_text_input" && h("small", {}, word("pressEnter")),
    h("div.error", { role: "alert" }),
  ],
};

export const drawBlock = (block, origin) =>
  h(`div.block.${block.type}`, { "data-block-id": block.block_id }, BY_TYPE[block.type](block, origin));

function drawView(container, view, surface) {
  const origin = { surface, id: view.id, values: view.state.values };
  // As in Slack, typed text lasts only while an input with the same ids is in the view.
  const fields = view.blocks.filter((block) => block.element).map((block) => fieldName(origin, block, block.element));
  for (const field of typed.keys()) if (field.startsWith(`${view.id}/`) && !fields.includes(field)) typed.delete(field);
  sync(
    container,
    view.blocks.map((block) => [[view.id, block], () => drawBlock(block, origin)]),
  );
  for (const slot of container.querySelectorAll(".error")) {
    slot.textContent = view.errors[slot.parentElement.dataset.blockId] ?? "";
  }
}

export function drawHome() {
  if (world.home) drawView($("#home-blocks"), world.home, "home");
  else show($("#home-blocks"), word("noHome"), () => h("p.empty", {}, word("noHome")));
}

const close = (all) => act({ do: "close", all });

function footerOf(view) {
  const submit = async ({ currentTarget: button }) => {
    button.disabled = true;
    await act({ do: "submit" });
    button.disabled = false;
    $("#modal .error:not(:empty)")?.parentElement.scrollIntoView({ block: "nearest" });
  };
  const closeLabel = view.close ? textOf(view.close) : word(view.submit ? "cancel" : "close");
  return [
    h("button.button", { id: "modal-close", onclick: () => close(false) }, closeLabel),
    view.submit && h("button.button.primary", { id: "modal-submit", onclick: submit }, textOf(view.submit)),
  ];
}

export function drawModal() {
  const [dialog, view] = [$("#modal"), world.modal];
  if (!view) return dialog.close();
  show($("#modal > header"), [view.id, view.title], () => {
    const cross = h("button.icon", { "aria-label": word("close"), onclick: () => close(true) }, "✕");
    return h(
      "div.row",
      {},
      h("img.avatar", { src: "/page/assets/icon.svg", alt: "" }),
      h("h2", {}, textOf(view.title)),
      cross,
    );
  });
  drawView($("#modal > .blocks"), view, "modal");
  show($("#modal > footer"), [view.id, view.close, view.submit], () => h("div.row", {}, footerOf(view)));
  dialog.oncancel = (event) => {
    // A file chooser's own cancel bubbles up to here.
    if (event.target !== dialog) return;
    event.preventDefault();
    close(true);
  };
  if (dialog.open) return;
  dialog.showModal();
  (dialog.querySelector("[autofocus]") ?? dialog).focus();
}
