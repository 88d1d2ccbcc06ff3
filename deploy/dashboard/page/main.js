import { call, keepToken, Refusal, takeTokenFromLink } from "./api.js";
import { addToCharts, clearCharts, drawCharts } from "./charts.js";
import { byId, html, show } from "./dom.js";
import { drawFailures } from "./failures.js";
import { drawGraph } from "./graph.js";
import { openScaling } from "./scaling.js";
import { drawComponents, drawNotices, drawTotals, drawWorkers, notice, pill } from "./tables.js";

/** @type {Status | null} */
let status = null;
let chosen = new URLSearchParams(location.search).get("name") || "";
let refusedChange = "";
let latestRefresh = 0;
/** Whether each cause is unfolded, once the user has said. @type {Map<string, boolean>} */
const unfolded = new Map();

/** @param {"unlock" | "empty" | "topology"} view */
function switchTo(view) {
  for (const id of ["unlock", "empty", "topology"]) byId(id).hidden = id !== view;
  for (const id of ["names", "state", "toggle", "scale"]) byId(id).hidden = view !== "topology";
  show(byId("notices"), []);
}

function showFailures() {
  const search = byId("search").value.trim().toLowerCase();
  /** @param {string} cause */
  const isOpen = (cause) => (unfolded.has(cause) ? unfolded.get(cause) : byId("bodies").checked);
  show(byId("failures"), drawFailures(status ? status.failures : [], search, isOpen));
}

/** @param {Status} now */
function showStatus(now) {
  if (byId("topology").hidden) switchTo("topology");
  status = now;
  document.title = `${now.name} · Millrace`;
  const isKnown = now.components.length > 0;
  const refusals = refusedChange ? [notice("bad", "The change failed:", refusedChange)] : [];
  byId("topology").classList.toggle("stale", !isKnown);
  byId("toggle").textContent = now.active ? "Deactivate" : "Activate";
  show(byId("state"), [pill(now.state)]);
  show(byId("notices"), [...refusals, ...drawNotices(now)]);
  show(byId("totals"), drawTotals(now));
  show(byId("graph"),
    [isKnown ? drawGraph(now) : html("p", { class: "nothing" }, "No worker is answering.")]);
  show(byId("components"), [drawComponents(now)]);
  show(byId("workers"), [drawWorkers(now)]);
  showFailures();
  addToCharts(isKnown ? now.recent : null);
}

/** @param {unknown} error */
function showTrouble(error) {
  if (error instanceof Refusal && error.status === 401) return switchTo("unlock");
  const reason = error instanceof Refusal ? error.message : "the server does not answer";
  byId("topology").classList.add("stale");
  show(byId("state"), [pill("disconnected")]);
  show(byId("notices"), [notice("bad", "These figures are old:", `${reason}. Trying again.`)]);
  addToCharts(null);
}

async function refresh() {
  const turn = ++latestRefresh;
  try {
    /** @type {string[]} */
    const names = await call("GET", "topologies");
    if (names.length === 0) return switchTo("empty");
    const name = names.includes(chosen) ? chosen : names[0];
    const bodies = byId("bodies").checked ? "1" : "0";
    show(byId("names"), names.map((each) => html("option", { value: each }, each)));
    const now = await call("GET", "topology", { name, bodies });
    if (turn !== latestRefresh) return;
    if (status && status.name !== name) clearCharts();
    byId("names").value = chosen = name;
    showStatus(now);
  } catch (error) {
    if (turn === latestRefresh) showTrouble(error);
  }
}

async function toggleActive() {
  const button = byId("toggle");
  if (!status || button.ariaDisabled) return;
  button.ariaDisabled = "true";
  refusedChange = await call("POST", status.active ? "deactivate" : "activate", { name: chosen })
    .then(() => "", (error) => error.message);
  await refresh();
  button.ariaDisabled = null;
}

/** @param {boolean} dark */
function setTheme(dark) {
  document.documentElement.classList.toggle("dark", dark);
  byId("theme").textContent = dark ? "Light" : "Dark";
  drawCharts();
}

/** @type {(id: string, type: string, handle: (event: any) => void) => void} */
const on = (id, type, handle) => byId(id).addEventListener(type, handle);

/** @param {{target: Element, preventDefault: () => void}} event */
function scaleNode(event) {
  const node = event.target.closest(".node");
  if (!node || !status) return;
  event.preventDefault();
  openScaling(status, node.getAttribute("data-id") || "");
}

on("graph", "click", scaleNode);
on("graph", "keydown", (event) => ["Enter", " "].includes(event.key) && scaleNode(event));
on("scale", "click", () => status && openScaling(status, ""));
on("toggle", "click", toggleActive);
on("search", "input", showFailures);
on("bodies", "change", () => {
  unfolded.clear();
  refresh();
});
on("failures", "click", ({ target }) => {
  const summary = target.closest("summary");
  if (summary) unfolded.set(summary.parentElement.dataset.cause, !summary.parentElement.open);
});
on("names", "change", ({ target }) => {
  chosen = target.value;
  history.replaceState(null, "", `?${new URLSearchParams({ name: chosen })}`);
  refresh();
});
on("unlock", "submit", (event) => {
  event.preventDefault();
  keepToken(byId("token").value.trim());
  event.target.reset();
  refresh();
});
on("theme", "click", () => {
  const dark = !document.documentElement.classList.contains("dark");
  localStorage.setItem("theme", dark ? "dark" : "light");
  setTheme(dark);
});
addEventListener("hashchange", takeTokenFromLink);

const theme = localStorage.getItem("theme");
setTheme(theme ? theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches);
takeTokenFromLink();
(async function poll() {
  await refresh();
  setTimeout(poll, 1000);
})();
