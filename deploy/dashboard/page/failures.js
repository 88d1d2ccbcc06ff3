import { html } from "./dom.js";
import { count, moment } from "./format.js";

/** @param {FailureCase} one */
function whereabouts({ message_id, attempt, item, host, unix_milliseconds }) {
  const facts = [
    attempt > 0 && `attempt ${attempt}`,
    item !== undefined && `item ${item}`,
    host,
    moment(unix_milliseconds),
  ];
  return html("small", {},
    message_id ? html("code", {}, message_id) : "no message id",
    ` · ${facts.filter(Boolean).join(" · ")}`);
}

/** @type {(cause: Cause, isOpen: boolean) => Element} */
function drawCause({ cause, component, rule, reason, timed_out, recent, ...rest }, isOpen) {
  const cases = recent.map((one) => html("li", {},
    whereabouts(one),
    one.reason !== reason && html("div", {}, one.reason),
    one.body !== undefined && html("pre", {}, one.body)));
  return html("details", { "data-cause": cause, open: isOpen && "" },
    html("summary", {},
      html("span", { class: `pill ${timed_out ? "warn" : "bad"}` }, count(rest.count)),
      html("span", {}, html("b", {}, rule ? `${component} › ${rule}` : component), `: ${reason}`),
      recent.length > 0 && whereabouts(recent[0])),
    html("ol", {}, ...cases));
}

/**
 * @param {Cause[]} causes
 * @param {string} search
 * @param {(cause: string) => boolean} isOpen
 */
export function drawFailures(causes, search, isOpen) {
  /** @type {(...texts: string[]) => boolean} */
  const match = (...texts) => texts.some((text) => text.toLowerCase().includes(search));
  const found = causes
    .map((cause) => ({
      ...cause,
      recent: cause.recent.filter((one) =>
        match(cause.component, cause.rule, one.message_id, one.reason)),
    }))
    .filter(({ recent }) => recent.length > 0)
    .sort((left, right) => right.count - left.count || left.cause.localeCompare(right.cause));
  if (found.length > 0) return found.map((cause) => drawCause(cause, isOpen(cause.cause)));
  const words = causes.length === 0 ? "No message has failed." :
    "No recent failure matches. For older ones, see the dead-letter queue.";
  return [html("p", { class: "nothing" }, words)];
}
