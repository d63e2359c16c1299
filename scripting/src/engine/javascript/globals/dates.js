// `Date.parse`, for the forms that Node reads and the language's standard leaves out.

const STANDARD = /^(\d{4}|[+-]\d{6})(-\d\d){0,2}(T\d\d:\d\d(:\d\d(\.\d{3})?)?(Z|[+-]\d\d:\d\d)?)?$/;
const TIME = /(?:t|\b)(\d\d?):(\d\d?)(?::(\d\d?)(?:\.(\d+))?)?(?: ?([ap])m\b)?/;
const ZONE = /(?:\b(z|utc?|gmt|[ecmp][sd]t)|(?<=@ ?)(?=[+-]\d))(?: ?([+-])(\d\d?):?(\d\d)?)?(?![a-z\d])/;
const WEEKDAY = /\b(sun|mon|tue|wed|thu|fri|sat)[a-z]*/;
const MONTHS = ['jan', 'feb', 'mar', 'apr', 'may', 'jun', 'jul', 'aug', 'sep', 'oct', 'nov', 'dec'];
/** @type {Record<string, number>} */
const ZONE_HOURS = { edt: -4, est: -5, cdt: -5, cst: -6, mdt: -6, mst: -7, pdt: -7, pst: -8 };
const LONGEST = 200;

/**
 * The year, month and day, if that is all that the text holds.
 * @param {string} text
 */
function readDay(text) {
  const parts = text.split(/[ ,./@-]+/).filter(Boolean);
  const named = parts.findIndex((part) => /^[a-z]+$/.test(part) && MONTHS.includes(part.slice(0, 3)));
  const month = named < 0 ? undefined : `${MONTHS.indexOf(parts.splice(named, 1)[0].slice(0, 3)) + 1}`;
  if (parts.length === 0 || !parts.every((part) => /^\d+$/.test(part))) return undefined;
  const startsWithYear = parts[0].length > 2 || Number(parts[0]) > 31;
  if (month) parts.splice(startsWithYear ? 1 : 0, 0, month);
  if (month && startsWithYear && parts.length === 2) parts.push('1');
  if (parts.length !== 3) return undefined;
  if (!startsWithYear) parts.unshift(...parts.splice(2));
  const day = parts.map(Number);
  if (parts[0].length <= 2) day[0] += day[0] < 50 ? 2000 : 1900;
  return day;
}

/**
 * Gives undefined for a form that it doesn't know.
 * @param {string} text
 */
function read(text) {
  text = text.toLowerCase().replace(/\([^()]*\)/g, ' ').replace(/\s+/g, ' ').replace(WEEKDAY, '');
  const time = TIME.exec(text) ?? [];
  // The mark tells an offset after the time from a dash in the date.
  text = text.replace(TIME, '@');
  const zone = ZONE.exec(text);
  const parts = readDay(text.replace(ZONE, ' '));
  if (!parts) return undefined;

  const [year, month, day] = parts;
  const [clockHour, minute, second] = [1, 2, 3].map((index) => Number(time[index] ?? 0));
  const ms = Number((time[4] ?? '').padEnd(3, '0').slice(0, 3));
  const hour = time[5] ? (clockHour % 12) + (time[5] === 'p' ? 12 : 0) : clockHour;
  const lastHour = time[5] ? 12 : minute + second + ms === 0 ? 24 : 23;
  const [zoneHours, zoneMinutes] = [3, 4].map((index) => Number(zone?.[index] ?? 0));
  if (month < 1 || month > 12 || day < 1 || day > 31) return NaN;
  if (clockHour > lastHour || minute > 59 || second > 59 || zoneHours > 23 || zoneMinutes > 59) return NaN;

  // The constructor would read a year below 100 as one of the 1900s.
  const date = new Date(2000, 0, 1, 12);
  if (!zone) {
    date.setFullYear(year, month - 1, day);
    return date.setHours(hour, minute, second, ms);
  }
  const offset = (ZONE_HOURS[zone[1]] ?? 0) * 60 + (zone[2] === '-' ? -1 : 1) * (zoneHours * 60 + zoneMinutes);
  date.setUTCFullYear(year, month - 1, day);
  return date.setUTCHours(hour, minute - offset, second, ms);
}

/** @type {(parse: typeof Date.parse) => typeof Date.parse} */
exports.parse = (parse) => (source) => {
  const text = `${source}`;
  return (text.length > LONGEST || STANDARD.test(text) ? undefined : read(text)) ?? parse(text);
};
