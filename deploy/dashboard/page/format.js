const whole = new Intl.NumberFormat("en");
const short = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });

/** @type {(value: number) => string} */
export const count = (value) => whole.format(value);

/** @param {number} value */
export function rate(value) {
  if (value >= 1e6) return `${short.format(value / 1e6)}M`;
  if (value >= 1e3) return `${short.format(value / 1e3)}k`;
  return short.format(Math.round(value * 10) / 10);
}

/** @param {number} seconds */
export function duration(seconds) {
  if (seconds >= 1 || seconds === 0) return `${short.format(seconds)} s`;
  if (seconds >= 1e-3) return `${short.format(seconds * 1e3)} ms`;
  if (seconds >= 1e-6) return `${short.format(seconds * 1e6)} µs`;
  return `${short.format(seconds * 1e9)} ns`;
}

/** @type {(share: number) => string} */
export const percent = (share) => `${Math.round(share * 100)}%`;

/** @type {(milliseconds: number) => string} */
export const clock = (milliseconds) => new Date(milliseconds).toTimeString().slice(0, 8);

/** @param {number} milliseconds */
export function moment(milliseconds) {
  const day = new Date(milliseconds).toDateString();
  return (day === new Date().toDateString() ? "" : `${day} `) + clock(milliseconds);
}

/** @type {(number: number, noun: string) => string} */
export const several = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;
