// Numbers, times and names, as people read them.

const DAY = new Intl.DateTimeFormat("en-GB", { day: "numeric", month: "short", year: "numeric", timeZone: "UTC" });
const MOMENT = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium", timeStyle: "short" });
const NUMBER = new Intl.NumberFormat("en");

/** "5 Mar 2026", on the calendar in which the date or time was written. */
export function day(time) {
  return time ? DAY.format(new Date(time.slice(0, 10))) : "Undated";
}

/** "5 Mar 2026, 10:00", on the caller's own clock, which is the one that "tomorrow" in a call goes by. */
export function callTime(time) {
  return time ? `${day(time)}, ${time.slice(11, 16)}` : "Undated";
}

/** "5 Mar 2026, 15:00", on the reader's clock: for when the server did something. */
export function moment(time) {
  return MOMENT.format(new Date(time));
}

/** In whole days, rounded down, so it is negative as soon as the time has passed. */
export function daysUntil(time) {
  return Math.floor((new Date(time) - Date.now()) / (24 * 60 * 60 * 1000));
}

/** "4:05" or "2:04:05". */
export function clock(seconds) {
  const whole = Math.floor(seconds);
  const [hours, minutes] = [Math.floor(whole / 3600), Math.floor(whole / 60) % 60];
  const two = (value) => String(value).padStart(2, "0");
  return hours > 0 ? `${hours}:${two(minutes)}:${two(whole % 60)}` : `${minutes}:${two(whole % 60)}`;
}

export const number = (value) => NUMBER.format(value);

/** "1 call", "1,200 calls". */
export function count(value, one, many = `${one}s`) {
  return `${number(value)} ${value === 1 ? one : many}`;
}

export function percent(share, digits = 0) {
  return `${(share * 100).toFixed(digits)}%`;
}

/** Small sums keep the digits that tell them apart. */
export function usd(amount) {
  const digits = amount > 0 && amount < 0.1 ? 4 : 2;
  return amount.toLocaleString("en", { style: "currency", currency: "USD", minimumFractionDigits: digits });
}

/** "dispute_charge" as "Dispute charge". */
export function label(name) {
  return capital(name.replaceAll("_", " "));
}

/** One of the server's messages, as a sentence. */
export function sentence(message) {
  return capital(message).replace(/`([^`]*)`/g, "“$1”") + (/[.?!]$/.test(message) ? "" : ".");
}

function capital(text) {
  return text.replace(/^./u, (first) => first.toUpperCase());
}
