// What the page reads of `status --json`, and the libraries that index.html loads.

type Latency = { p50: number; p99: number } | null;

interface Recent {
  received: number;
  accepted: number;
  dead_lettered: number;
  executed: number;
  acked: number;
  failed: number;
  timed_out: number;
  capacity: number;
  latency_seconds: Latency;
}

interface Component {
  id: string;
  kind: "spout" | "bolt";
  type: string;
  parallelism: number;
  received: number;
  executed: number;
  emitted: number;
  acked: number;
  failed: number;
  timed_out: number;
  rejected: number;
  pending: number;
  broker: string;
  held_back: string;
  recent: Recent;
  streams: { name: string; per_second: number }[];
  rules: { name: string; event: string; count: number }[];
}

interface Edge {
  from: string;
  stream: string;
  to: string | null;
  grouping: string;
}

interface FailureCase {
  message_id: string;
  attempt: number;
  host: string;
  reason: string;
  unix_milliseconds: number;
  item?: number;
  body?: string;
}

interface Cause {
  cause: string;
  count: number;
  component: string;
  rule: string;
  reason: string;
  timed_out: boolean;
  recent: FailureCase[];
}

interface Status {
  name: string;
  state: string;
  active: boolean;
  worker_count: number;
  totals: Record<"received" | "accepted" | "dead_lettered" | "given_back" | "pending" | "retried", number>;
  oldest_pending_seconds: number;
  recent: Recent;
  bottleneck: { component: string; reason: string } | null;
  components: Component[];
  edges: Edge[];
  workers: { index: number; host: string; pid: number; state: string; trouble: string; restarts: number }[];
  tasks: { component: string; worker: number; open: boolean }[];
  failures: Cause[];
}

type Point = { x: number; y: number };
type Child = Node | string | false;

declare const dagre: any;
declare const Chart: any;
