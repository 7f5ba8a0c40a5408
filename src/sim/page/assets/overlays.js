// Menus and confirmation dialogs.

import { $, h } from "./dom.js";

/** Opens a menu of `[label, action]` pairs under a button. */
export function openMenu(button, items, style = "") {
  const entries = items.map(([label, action]) => {
    const onclick = () => {
      menu.hidePopover();
      action();
    };
    return h("button", { role: "menuitem", onclick }, label);
  });
  const ontoggle = (event) => event.newState === "closed" && menu.remove();
  const menu = h(`div.menu.${style}`, { popover: "auto", role: "menu", ontoggle }, entries);
  const anchor = button.getBoundingClientRect();
  // Outside an open dialog it would be inert.
  (button.closest("dialog") ?? document.body).append(menu);
  menu.showPopover();
  const fitsBelow = anchor.bottom + menu.offsetHeight < innerHeight - 8;
  menu.style.top = `${fitsBelow ? anchor.bottom + 4 : anchor.top - menu.offsetHeight - 4}px`;
  menu.style.left = `${Math.max(8, anchor.right - menu.offsetWidth)}px`;
}

/** Resolves to whether the member confirmed. */
export function ask({ title, text, confirm, deny, style }) {
  const dialog = $("#confirm");
  const answer = (name, look, label) =>
    h(`button.button.${look}`, { id: name, onclick: () => dialog.close(name) }, label);
  dialog.replaceChildren(
    h("header", {}, h("h2", {}, title)),
    h("div.blocks.prose", {}, text),
    h("footer", {}, answer("confirm-no", "", deny), answer("confirm-yes", style ?? "primary", confirm)),
  );
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => (dialog.onclose = () => resolve(dialog.returnValue === "confirm-yes")));
}
