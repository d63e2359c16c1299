// `localeCompare`, `toLocaleLowerCase` and `toLocaleUpperCase`.

const { chooseLocale, languageOf, readOptions } = require('./locale');

/** The locales that sort in Unicode's default order. */
const SORTED = 'en en-US en-GB en-AU en-CA de de-DE de-AT de-CH fr fr-FR it it-IT nl nl-NL pt pt-BR pt-PT und'.split(' ');
const OPTIONS = {
  caseFirst: ['upper', 'lower', 'false'],
  ignorePunctuation: [true, false],
  numeric: [true, false],
  sensitivity: ['base', 'accent', 'case', 'variant'],
  usage: ['sort'],
};

/** @param {unknown} value */
const textOf = (value) => String.prototype.concat.call(value);

exports.localeCompare = () =>
  /**
   * @this {string}
   * @param {string} other
   * @param {unknown} locales
   * @param {unknown} options
   */
  function (other, locales, options) {
    const text = typeof this === 'string' ? this : textOf(this);
    if (locales !== undefined) chooseLocale('localeCompare', locales, SORTED);
    if (options === undefined) return host.collate(text, `${other}`);
    const { caseFirst, ignorePunctuation, numeric, sensitivity } = readOptions('localeCompare', options, OPTIONS);
    return host.collate(text, `${other}`, {
      ignoreAccents: sensitivity === 'base' || sensitivity === 'case',
      ignoreCase: sensitivity === 'base' || sensitivity === 'accent',
      upperFirst: caseFirst === 'upper',
      ignorePunctuation,
      numeric,
    });
  };

/**
 * @param {string} call
 * @param {string[]} refused the languages with rules of their own that are not built in
 * @param {(text: string, isTurkic: boolean) => string} convert
 */
const casing = (call, refused, convert) =>
  /**
   * @this {string}
   * @param {unknown} locales
   */
  function (locales) {
    const language = languageOf(locales);
    if (refused.includes(language)) throw new RangeError(`${call}: the locale '${language}' is not supported`);
    return convert(textOf(this), language === 'tr' || language === 'az');
  };

exports.toLocaleLowerCase = () =>
  casing('toLocaleLowerCase', ['lt'], (text, isTurkic) =>
    (isTurkic ? text.replace(/İ|I\u0307/g, 'i').replaceAll('I', 'ı') : text).toLowerCase(),
  );

exports.toLocaleUpperCase = () =>
  casing('toLocaleUpperCase', ['el', 'lt'], (text, isTurkic) =>
    (isTurkic ? text.replaceAll('i', 'İ') : text).toUpperCase(),
  );
