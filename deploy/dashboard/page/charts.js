import { byId } from "./dom.js";
import { clock, duration, rate } from "./format.js";

const SHORTEST_SPAN = 30e3;
const LONGEST_SPAN = 600e3;

/** @typedef {{label: string, colour: string, read: (recent: Recent) => number}} Line */

/** @type {(name: "p50" | "p99") => Line["read"]} */
const latency = (name) => (recent) => (recent.latency_seconds ? recent.latency_seconds[name] : NaN);

/** @type {(name: string) => string} */
const colour = (name) => getComputedStyle(document.body).getPropertyValue(`--${name}`).trim();

/**
 * @param {string} id
 * @param {(value: number) => string} format
 * @param {Line[]} lines
 */
function makeChart(id, format, lines) {
  const ticks = { color: () => colour("muted"), font: { size: 11 }, maxRotation: 0 };
  const datasets = lines.map((line) => ({
    label: line.label,
    data: [],
    borderColor: () => colour(line.colour),
    backgroundColor: () => `${colour(line.colour)}22`,
    fill: lines.length === 1,
  }));
  const x = {
    type: "linear",
    grid: { display: false, drawBorder: false },
    ticks: { ...ticks, maxTicksLimit: 5, includeBounds: false, callback: clock },
  };
  const y = {
    beginAtZero: true,
    grid: { color: () => colour("line"), drawBorder: false, drawTicks: false },
    ticks: { ...ticks, maxTicksLimit: 3, padding: 6, callback: format },
    afterFit: (/** @type {{width: number}} */ axis) => (axis.width = 54),
  };
  const callbacks = {
    title: (/** @type {{parsed: Point}[]} */ items) => clock(items[0].parsed.x),
    label: (/** @type {any} */ item) => `${item.dataset.label}: ${format(item.parsed.y)}`,
  };
  const chart = new Chart(byId(id), {
    type: "line",
    data: { datasets },
    options: {
      animation: false,
      maintainAspectRatio: false,
      interaction: { mode: "index", intersect: false },
      elements: { point: { radius: 0 }, line: { borderWidth: 1.8 } },
      plugins: { legend: { display: false }, tooltip: { callbacks, displayColors: false } },
      scales: { x, y },
    },
  });
  return { chart, lines };
}

Chart.defaults.font.family = getComputedStyle(document.body).fontFamily;

const charts = [
  makeChart("acks", rate, [{ label: "acked", colour: "accent", read: (now) => now.acked }]),
  makeChart("fails", rate, [
    { label: "failed", colour: "bad", read: (now) => now.failed },
    { label: "timed out", colour: "warn", read: (now) => now.timed_out },
  ]),
  makeChart("latency", duration, [
    { label: "p50", colour: "accent", read: latency("p50") },
    { label: "p99", colour: "other", read: latency("p99") },
  ]),
];

/** @type {{time: number, recent: Recent | null}[]} */
let samples = [];

export function drawCharts() {
  const max = Date.now();
  const min = Math.min(max - SHORTEST_SPAN, ...samples.map(({ time }) => time));
  for (const { chart, lines } of charts) {
    lines.forEach(({ read }, index) => {
      chart.data.datasets[index].data =
        samples.map(({ time, recent }) => ({ x: time, y: recent ? read(recent) : NaN }));
    });
    Object.assign(chart.options.scales.x, { min, max });
    chart.update();
  }
}

/** @param {Recent | null} recent Null leaves a gap. */
export function addToCharts(recent) {
  const now = Date.now();
  samples = [...samples.filter(({ time }) => now - time < LONGEST_SPAN), { time: now, recent }];
  drawCharts();
}

export function clearCharts() {
  samples = [];
}
