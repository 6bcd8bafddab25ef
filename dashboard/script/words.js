// Words, numbers and times

const DAY_MS = 86_400_000;
const LONG_TEXT = 280;
const number = (value) => Number(value).toLocaleString("en");
const count = (value, one, many = `${one}s`) => `${number(value)} ${value === 1 ? one : many}`;
const sum = (values) => values.reduce((total, value) => total + value, 0);
const label = (name) => String(name).replaceAll("_", " ").replace(/^./, (first) => first.toUpperCase());
const duration = (ms) => (ms < 1000 ? `${ms.toFixed(ms < 10 ? 1 : 0)} ms` : `${(ms / 1000).toFixed(1)} s`);
const shortDate = (date) => date.toLocaleDateString(undefined, { month: "short", day: "numeric" });
const shortName = (project) => project.split("/").findLast(Boolean) ?? "Global records";

function asText(value) {
  if (value == null) return "";
  if (Array.isArray(value)) return value.map(asText).join(", ");
  return typeof value === "object" ? JSON.stringify(value) : String(value);
}

function midnight(daysAgo) {
  const date = new Date();
  date.setHours(0, 0, 0, 0);
  date.setDate(date.getDate() - daysAgo);
  return date;
}

function relative(stamp) {
  const ms = new Date(stamp) - Date.now();
  if (Number.isNaN(ms)) return "";
  const units = [["year", 365 * DAY_MS], ["month", 30 * DAY_MS], ["day", DAY_MS], ["hour", 3.6e6], ["minute", 6e4]];
  const [unit, size] = units.find(([, size]) => Math.abs(ms) >= size) ?? [];
  return unit ? new Intl.RelativeTimeFormat("en").format(Math.round(ms / size), unit) : "just now";
}

function dayName(stamp) {
  const date = new Date(stamp);
  const recent = ["Today", "Yesterday"].find((_, daysAgo) => date.toDateString() === midnight(daysAgo).toDateString());
  const year = date.getFullYear() === new Date().getFullYear() ? undefined : "numeric";
  return recent ?? date.toLocaleDateString(undefined, { weekday: "long", month: "long", day: "numeric", year });
}
