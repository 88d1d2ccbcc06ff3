import { svg } from "./dom.js";
import { count, percent, rate, several } from "./format.js";

const HEIGHT = 76;
const LETTER = 8;

/** @type {(edge: Edge, index: number) => string} */
const targetOf = (edge, index) => (edge.to === null ? `discard ${index}` : `id ${edge.to}`);

/** @param {Status} status */
function layOut(status) {
  const graph = new dagre.graphlib.Graph({ multigraph: true });
  graph.setGraph({ rankdir: "LR", nodesep: 30, ranksep: 44, marginx: 6, marginy: 18 });
  for (const { id } of status.components) {
    graph.setNode(`id ${id}`, { width: Math.max(156, id.length * LETTER + 28), height: HEIGHT });
  }
  status.edges.forEach((edge, index) => {
    const label = { width: Math.max(48, edge.stream.length * 7), height: 44, labelpos: "c" };
    if (edge.to === null) graph.setNode(targetOf(edge, index), { width: 56, height: 24 });
    graph.setEdge(`id ${edge.from}`, targetOf(edge, index), label, `${index}`);
  });
  dagre.layout(graph);
  return graph;
}

/** @type {{shape: string, graph: any}} */
const laidOut = { shape: "", graph: null };

/** @param {Point[]} points */
function curveThrough(points) {
  const steps = points.slice(1).map((to, index) => {
    const middle = (points[index].x + to.x) / 2;
    return `C${middle} ${points[index].y} ${middle} ${to.y} ${to.x} ${to.y}`;
  });
  return `M${points[0].x} ${points[0].y}${steps.join("")}`;
}

/** @type {(status: Status, edge: Edge, index: number) => Element} */
function drawEdge(status, edge, index) {
  const { graph } = laidOut;
  const ends = [`id ${edge.from}`, targetOf(edge, index)];
  const [from, to] = ends.map((name) => graph.node(name));
  const { x, y, width, points } = graph.edge(...ends, `${index}`);
  const stream = status.components
    .flatMap((component) => (component.id === edge.from ? component.streams : []))
    .find(({ name }) => name === edge.stream);
  const flow = stream ? stream.per_second : 0;
  const tip = to.x - to.width / 2;
  const start = { x: from.x + from.width / 2, y: from.y };
  // The line runs level between the two parts of its label.
  const level = [{ x: x - width / 2 + 6, y }, { x: x + width / 2 - 6, y }];
  const bends = points.slice(1, -1).flatMap((/** @type {Point} */ at) => (at.x === x ? level : at));
  const path = curveThrough([start, ...bends, { x: tip - 7, y: to.y }]);
  const centred = { x, "text-anchor": "middle" };
  return svg("g", { class: flow > 0 ? "edge" : "edge idle" },
    svg("title", {}, `${edge.from}.${edge.stream}, ${edge.grouping}`),
    svg("path", { class: "line", d: path, "stroke-width": 1.2 + Math.log10(1 + flow) / 2 }),
    svg("path", { class: "head", d: `M${tip} ${to.y}l-8 -5v10z` }),
    svg("text", { ...centred, y: y - 9, class: "strong" }, `${rate(flow)}/s`),
    svg("text", { ...centred, y: y + 18 }, edge.stream),
    edge.to === null && svg("text", { x: tip + 6, y: to.y + 4 }, "discard"));
}

/** @type {(status: Status, component: Component) => Element} */
function drawNode(status, component) {
  const { id, kind, type, parallelism, pending, failed, rejected, timed_out, recent } = component;
  const { x, y, width } = laidOut.graph.node(`id ${id}`);
  const limits = status.bottleneck !== null && status.bottleneck.component === id;
  const failures = kind === "bolt" ? failed + rejected + timed_out : 0;
  const bar = { x: 12, y: 58, height: 5, rx: 2.5 };
  const right = { x: width - 12, "text-anchor": "end" };
  const gauge = kind === "spout" ? [svg("text", { x: 12, y: 64 }, `${count(pending)} pending`)] : [
    svg("rect", { ...bar, class: "track", width: width - 64 }),
    svg("rect", { ...bar, class: "level", width: (width - 64) * recent.capacity }),
    svg("text", { ...right, y: 65 }, percent(recent.capacity)),
  ];
  const attributes = {
    class: `node ${kind}${limits ? " bottleneck" : ""}`,
    transform: `translate(${x - width / 2} ${y - HEIGHT / 2})`,
    tabindex: 0,
    role: "button",
    "aria-label": `Scale ${id}${limits ? ", the bottleneck" : ""}`,
    "data-id": id,
  };
  return svg("g", attributes,
    svg("rect", { class: "box", width, height: HEIGHT, rx: 9 }),
    svg("text", { x: 12, y: 23, class: "strong" }, id),
    svg("text", { x: 12, y: 41 }, `${type} · ${several(parallelism, "task")}`),
    ...gauge,
    limits && svg("text", { x: 2, y: -7, class: "tag" }, "BOTTLENECK"),
    failures > 0 &&
      svg("text", { ...right, x: width - 2, y: -7, class: "bad" }, `${rate(failures)} failed`));
}

/** @param {Status} status */
export function drawGraph(status) {
  const shape = JSON.stringify([status.components.map(({ id }) => id), status.edges]);
  if (laidOut.shape !== shape) Object.assign(laidOut, { shape, graph: layOut(status) });
  const { width, height } = laidOut.graph.graph();
  const frame = { viewBox: `0 0 ${width} ${height}`, width, height };
  return svg("svg", { ...frame, role: "group", "aria-label": "The topology" },
    ...status.edges.map((edge, index) => drawEdge(status, edge, index)),
    ...status.components.map((component) => drawNode(status, component)));
}
