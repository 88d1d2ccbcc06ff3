import { call } from "./api.js";
import { byId, html, show } from "./dom.js";

/**
 * @param {Status} status
 * @param {string} component Empty for the workers.
 */
export function openScaling({ name, components, worker_count }, component) {
  const [dialog, what, size, apply] = ["scaling", "scaled", "size", "apply"].map(byId);
  const error = byId("scaling-error");
  show(what, [
    html("option", { value: "" }, "Workers"),
    ...components.map(({ id }) => html("option", { value: id }, `Tasks of ${id}`)),
  ]);
  what.value = component;
  what.onchange = () => {
    const chosen = components.find(({ id }) => id === what.value);
    size.value = chosen ? chosen.parallelism : worker_count;
    error.textContent = "";
  };
  what.onchange();
  byId("cancel").onclick = () => dialog.close();
  byId("scaling-form").onsubmit = async (/** @type {Event} */ event) => {
    event.preventDefault();
    if (apply.ariaDisabled) return;
    apply.ariaDisabled = "true";
    try {
      await call("POST", "scale", what.value ? { name, component: what.value, tasks: size.value } :
        { name, workers: size.value });
      dialog.close();
    } catch (refusal) {
      error.textContent = /** @type {Error} */ (refusal).message;
    }
    apply.ariaDisabled = null;
  };
  dialog.showModal();
  size.select();
}
