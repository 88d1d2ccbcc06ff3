import { html } from "./dom.js";
import { count, duration, percent, rate } from "./format.js";

const WELL = ["running", "ready", "connected"];
const BROKEN = ["failed", "unreachable", "disconnected"];

/** @param {string} state */
export function pill(state) {
  const tone = WELL.includes(state) ? "accent" : BROKEN.includes(state) ? "bad" : "warn";
  return html("span", { class: `pill ${tone}` }, state);
}

/**
 * @template Row
 * @param {Row[]} rows
 * @param {[heading: string, cell: (row: Row) => Child, kind?: "figure"][]} columns
 */
function table(rows, columns) {
  const headings = columns.map(([heading, , kind]) => html("th", { class: kind || "" }, heading));
  const lines = rows.map((row) => html("tr", {},
    ...columns.map(([, cell, kind]) => html("td", { class: kind || "" }, cell(row)))));
  return html("table", {},
    html("thead", {}, html("tr", {}, ...headings)),
    html("tbody", {}, ...lines));
}

/** @type {(value: number, tone: string) => Element} */
const alarming = (value, tone) => html("span", { class: value ? tone : "muted" }, count(value));

/** @type {(name: "p50" | "p99") => (component: Component) => string} */
const latency = (name) => ({ recent }) =>
  recent.latency_seconds ? duration(recent.latency_seconds[name]) : "–";

/** @param {Component} component */
function notesOn({ broker, held_back, rules }) {
  const hits = rules.filter((rule) => rule.event === "hit" && rule.count > 0)
    .sort((left, right) => right.count - left.count)
    .slice(0, 3)
    .map((rule) => `${rule.name} ${count(rule.count)}`);
  return html("small", {}, broker && pill(broker), ` ${held_back || hits.join(" · ")}`);
}

/** @param {Status} status */
export function drawComponents(status) {
  return table(status.components, [
    ["Name", (row) => html("b", {}, row.id)],
    ["Type", (row) => `${row.type} ${row.kind}`],
    ["Tasks", (row) => count(row.parallelism), "figure"],
    ["In", (row) => count(row.kind === "spout" ? row.received : row.executed), "figure"],
    ["Emitted", (row) => count(row.emitted), "figure"],
    ["Acked", (row) => count(row.acked), "figure"],
    ["Failed", (row) => alarming(row.failed, "bad"), "figure"],
    ["Rejected", (row) => alarming(row.rejected, "bad"), "figure"],
    ["Timed out", (row) => alarming(row.timed_out, "warn"), "figure"],
    ["Pending", (row) => count(row.pending), "figure"],
    ["p50", latency("p50"), "figure"],
    ["p99", latency("p99"), "figure"],
    ["Capacity", (row) => (row.kind === "bolt" ? percent(row.recent.capacity) : "–"), "figure"],
    ["Broker, rule hits", notesOn],
  ]);
}

/** @param {Status} status */
export function drawWorkers(status) {
  /** @param {number} worker */
  const componentsOn = (worker) => new Set(status.tasks
    .filter((task) => task.open && task.worker === worker)
    .map((task) => task.component));
  return table(status.workers, [
    ["Worker", (row) => html("b", {}, `${row.index}`)],
    ["State", (row) => pill(row.state)],
    ["Host", (row) => row.host || "–"],
    ["Process", (row) => `${row.pid || "–"}`, "figure"],
    ["Restarts", (row) => alarming(row.restarts, "warn"), "figure"],
    ["Runs", (row) => Array.from(componentsOn(row.index)).join(", ") || "–"],
  ]);
}

/** @param {Status} status */
export function drawTotals({ totals, recent, oldest_pending_seconds: oldest }) {
  /** @type {[keyof Status["totals"], string, string][]} */
  const tiles = [
    ["received", "Received", `${rate(recent.received)} a second`],
    ["accepted", "Accepted", `${rate(recent.accepted)} a second`],
    ["dead_lettered", "Dead-lettered", `${rate(recent.dead_lettered)} a second`],
    ["given_back", "Given back", "returned to the source"],
    ["pending", "Pending", oldest > 0 ? `the oldest for ${duration(oldest)}` : "none under way"],
    ["retried", "Retries", "attempts after the first"],
  ];
  return tiles.map(([id, title, note]) => html("div", { class: "card" },
    html("span", { class: "muted" }, title),
    html("b", { id, class: id === "dead_lettered" && totals[id] > 0 && "bad" }, count(totals[id])),
    html("small", {}, note)));
}

/** @type {(tone: string, title: string, text: string) => Element} */
export const notice = (tone, title, text) =>
  html("p", { class: `notice ${tone}` }, html("b", {}, title), html("span", {}, ` ${text}`));

/** @param {Status} status */
export function drawNotices({ workers, bottleneck }) {
  const notices = workers.filter(({ trouble }) => trouble).map(({ index, state, trouble }) => {
    const isGone = state === "unreachable";
    const title = `Worker ${index} is ${state === "ready" ? "stalled" : state}:`;
    const text = `${trouble}.${isGone ? " Its counts are missing from this page." : ""}`;
    return notice(BROKEN.includes(state) ? "bad" : "warn", title, text);
  });
  if (bottleneck) {
    const title = `The bottleneck is ${bottleneck.component}:`;
    notices.push(notice("warn", title, `${bottleneck.reason}.`));
  }
  return notices;
}
