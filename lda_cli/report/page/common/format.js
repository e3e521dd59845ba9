// Numbers as text. The page is in English, whatever the browser's language.

const WHOLE = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });

export const whole = (number) => WHOLE.format(number);

export const plural = (number, noun) => `${whole(number)} ${noun}${whole(number) === "1" ? "" : "s"}`;

export const percent = (share) => `${(100 * share).toFixed(share > 0 && share < 0.001 ? 2 : 1)}%`;

export const fixed = (number, digits = 2) => (number === null ? "–" : number.toFixed(digits).replace(/^-(?=[0.]*$)/, "").replace("-", "−"));

// A difference between shares, in percentage points.
export function points(difference) {
  const size = Math.abs(100 * difference);
  const digits = size >= 1 || size === 0 ? size.toFixed(1) : size.toPrecision(2);
  return `${difference < 0 ? "−" : "+"}${digits}`;
}

export function clipped(text, length) {
  const letters = [...text];
  return letters.length > length ? `${letters.slice(0, length - 1).join("")}…` : text;
}

// Math.max takes its arguments on the stack, which a long list overflows.
export const greatest = (numbers) => numbers.reduce((a, b) => Math.max(a, b), -Infinity);

export const sum = (numbers) => numbers.reduce((a, b) => a + b, 0);
