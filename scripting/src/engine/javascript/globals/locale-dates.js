// `toLocaleString`, `toLocaleDateString` and `toLocaleTimeString` of dates, in American English.

const { chooseLocale, readOptions } = require('./locale');

/** @typedef {Record<string, any>} Options */

const MONTHS = 'January February March April May June July August September October November December'.split(' ');
const WEEKDAYS = 'Sunday Monday Tuesday Wednesday Thursday Friday Saturday'.split(' ');
const DIGITS = ['numeric', '2-digit'];
const DATE_FIELDS = { weekday: ['long', 'short'], year: DIGITS, month: [...DIGITS, 'long', 'short'], day: DIGITS };
const TIME_FIELDS = { hour: DIGITS, minute: DIGITS, second: DIGITS };
/** @type {Record<string, Options>} */
const DATE_STYLES = {
  full: { weekday: 'long', year: 'numeric', month: 'long', day: 'numeric' },
  long: { year: 'numeric', month: 'long', day: 'numeric' },
  medium: { year: 'numeric', month: 'short', day: 'numeric' },
  short: { year: '2-digit', month: 'numeric', day: 'numeric' },
};
/** @type {Record<string, Options>} */
const TIME_STYLES = {
  medium: { hour: 'numeric', minute: '2-digit', second: '2-digit' },
  short: { hour: 'numeric', minute: '2-digit' },
};
const OPTIONS = {
  ...DATE_FIELDS,
  ...TIME_FIELDS,
  dateStyle: Object.keys(DATE_STYLES),
  timeStyle: Object.keys(TIME_STYLES),
  hour12: [true, false],
  hourCycle: ['h12', 'h23'],
  timeZone: /^(Etc\/)?(UTC|GMT)$/i,
};

/** @type {(number: number, style: string) => string} */
const digits = (number, style) => (style === '2-digit' ? `${number % 100}`.padStart(2, '0') : `${number}`);
/** @type {(name: string, style: string) => string} */
const word = (name, style) => (style === 'short' ? name.slice(0, 3) : name);
/** @type {(separator: string, ...parts: unknown[]) => string} */
const join = (separator, ...parts) => parts.filter(Boolean).join(separator);

/** @type {(date: Date, options: Options) => string} */
function writeDate(date, options) {
  const weekday = options.weekday && word(WEEKDAYS[date.getUTCDay()], options.weekday);
  const year = options.year && digits(date.getUTCFullYear(), options.year);
  const day = options.day && digits(date.getUTCDate(), options.day);
  if (!options.month || DIGITS.includes(options.month)) {
    return join(', ', weekday, join('/', options.month && digits(date.getUTCMonth() + 1, options.month), day, year));
  }
  const month = word(MONTHS[date.getUTCMonth()], options.month);
  return join(', ', weekday, join(day ? ', ' : ' ', join(' ', month, day), year));
}

/** @type {(date: Date, options: Options) => string} */
function writeTime(date, options) {
  if (!options.hour) return '';
  const hour = date.getUTCHours();
  const minute = options.minute && digits(date.getUTCMinutes(), '2-digit');
  const second = options.second && digits(date.getUTCSeconds(), '2-digit');
  if (!(options.hour12 ?? options.hourCycle !== 'h23')) return join(':', digits(hour, '2-digit'), minute, second);
  return `${join(':', digits(hour % 12 || 12, options.hour), minute, second)} ${hour < 12 ? 'AM' : 'PM'}`;
}

/**
 * Whether the fields leave a gap, such as a day and a year with no month.
 * @param {Options} options
 */
function hasGap({ weekday, year, month, day, hour, minute, second }) {
  return (day && !month && (year || weekday)) || (weekday && !day && (year || month)) || (second && !minute) || (minute && !hour);
}

/**
 * @param {string} call
 * @param {boolean} hasDate whether it shows the date unless the options say what to show
 * @param {boolean} hasTime
 */
const method = (call, hasDate, hasTime) =>
  /**
   * @this {Date}
   * @param {unknown} locales
   * @param {unknown} given
   */
  function (locales, given) {
    const time = Date.prototype.getTime.call(this);
    if (Number.isNaN(time)) return 'Invalid Date';
    chooseLocale(call, locales, ['en', 'en-US']);
    const asked = readOptions(call, given, OPTIONS);
    const options = { ...DATE_STYLES[asked.dateStyle], ...TIME_STYLES[asked.timeStyle], ...asked };
    const names = Object.keys({ ...(hasDate && DATE_FIELDS), ...(hasTime && TIME_FIELDS) });
    if (!names.some((name) => name in options)) {
      for (const name of names) if (name !== 'weekday') options[name] = 'numeric';
    }
    if (hasGap(options)) throw new RangeError(`${call}: this combination of locale options is not supported`);
    const date = new Date(time - (options.timeZone ? 0 : this.getTimezoneOffset() * 60_000));
    const isWeekdayAlone = options.weekday && !options.day;
    const separator = options.month === 'long' ? ' at ' : isWeekdayAlone ? ' ' : ', ';
    return join(separator, writeDate(date, options), writeTime(date, options));
  };

exports.toLocaleString = () => method('toLocaleString', true, true);
exports.toLocaleDateString = () => method('toLocaleDateString', true, false);
exports.toLocaleTimeString = () => method('toLocaleTimeString', false, true);
