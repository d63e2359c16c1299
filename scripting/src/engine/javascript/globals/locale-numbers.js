// `toLocaleString` of numbers and big integers.

const { chooseLocale, readOptions } = require('./locale');

const CALL = 'toLocaleString';

/**
 * For each set of locales: the mark between thousands, the decimal mark, and the fewest digits that
 * are grouped.
 * @type {[string, string, string, number][]}
 */
const STYLES = [
  ['en en-US en-GB en-AU en-CA ja ja-JP ko ko-KR zh zh-CN', ',', '.', 4],
  ['de de-DE nl nl-NL pt pt-BR tr tr-TR', '.', ',', 4],
  ['es es-ES it it-IT', '.', ',', 5],
  ['fr fr-FR', '\u202f', ',', 4],
  ['cs cs-CZ ru ru-RU sk sk-SK uk uk-UA', '\xa0', ',', 4],
  ['pl pl-PL', '\xa0', ',', 5],
];
const MARKS = new Map(STYLES.flatMap(([names, ...marks]) => names.split(' ').map((name) => [name, marks])));
const LOCALES = [...MARKS.keys()];

/** @type {Record<string, [string, number]>} each currency's sign and decimals */
const CURRENCIES = { EUR: ['€', 2], GBP: ['£', 2], JPY: ['¥', 0], USD: ['$', 2] };
const OPTIONS = {
  currency: Object.keys(CURRENCIES),
  maximumFractionDigits: { from: 0, to: 20 },
  maximumSignificantDigits: { from: 1, to: 21 },
  minimumFractionDigits: { from: 0, to: 20 },
  minimumIntegerDigits: { from: 1, to: 21 },
  style: ['decimal', 'percent', 'currency'],
  useGrouping: [true, false],
};

/**
 * Writes a number that is not negative as its whole part and its fraction. It rounds the digits
 * that JavaScript prints, so 1.005 rounds up.
 * @param {number | bigint} size
 * @param {number} shift how far to move the decimal point to the right
 * @param {number} decimals
 * @param {number} [significant] takes the place of `decimals`
 */
function round(size, shift, decimals, significant) {
  const [mantissa, exponent = 0] = `${size}`.split('e');
  const [whole, fraction = ''] = mantissa.split('.');
  const digits = BigInt(whole + fraction);
  const scale = fraction.length - Number(exponent) - shift;
  const dropped = Math.max(0, significant ? `${digits}`.length - significant : scale - decimals);
  const unit = 10n ** BigInt(dropped);
  const places = Math.max(0, scale - dropped);
  const rounded = ((digits + unit / 2n) / unit) * 10n ** BigInt(places - scale + dropped);
  const text = `${rounded}`.padStart(places + 1, '0');
  return [text.slice(0, text.length - places), text.slice(text.length - places).replace(/0+$/, '')];
}

/**
 * @param {number | bigint} value
 * @param {unknown} locales
 * @param {unknown} given
 */
function format(value, locales, given) {
  const options = readOptions(CALL, given, OPTIONS);
  const { style = 'decimal', minimumFractionDigits, maximumFractionDigits, maximumSignificantDigits } = options;
  const locale = chooseLocale(CALL, locales, style === 'decimal' ? LOCALES : ['en', 'en-US']);
  const [groupMark, decimalMark, fewestGrouped] = MARKS.get(locale) ?? [',', '.', 4];
  if (style === 'currency' && !options.currency) throw new TypeError(`${CALL}: the style 'currency' needs a currency`);
  const [symbol, usual] = style === 'currency' ? CURRENCIES[options.currency] : ['', 0];
  const least = minimumFractionDigits ?? Math.min(usual, maximumFractionDigits ?? usual);
  const most = maximumFractionDigits ?? Math.max(least, style === 'decimal' ? 3 : usual);
  if (least > most) throw new RangeError(`${CALL}: minimumFractionDigits is above maximumFractionDigits`);

  const isNegative = value < 0 || Object.is(value, -0);
  const size = isNegative ? -value : value;
  let text = size === Infinity ? '∞' : 'NaN';
  if (size < Infinity) {
    let [whole, fraction] = round(size, style === 'percent' ? 2 : 0, most, maximumSignificantDigits);
    whole = whole.padStart(options.minimumIntegerDigits ?? 1, '0');
    fraction = fraction.padEnd(maximumSignificantDigits ? 0 : least, '0');
    if (options.useGrouping ?? whole.length >= fewestGrouped) {
      const first = whole.length % 3 || 3;
      whole = whole.slice(0, first) + whole.slice(first).replace(/.../g, `${groupMark}$&`);
    }
    text = fraction ? whole + decimalMark + fraction : whole;
  }
  return `${isNegative ? '-' : ''}${symbol}${text}${style === 'percent' ? '%' : ''}`;
}

/** @param {() => number | bigint} valueOf */
const method = (valueOf) =>
  /**
   * @this {unknown}
   * @param {unknown} locales
   * @param {unknown} options
   */
  function (locales, options) {
    return format(valueOf.call(this), locales, options);
  };

exports.number = () => method(Number.prototype.valueOf);
exports.bigint = () => method(BigInt.prototype.valueOf);
