// Each expected value here is Node's too. To compare again, run this file with `node`.
let count = 0;
function is(actual, expected) {
  count++;
  const [got, wanted] = [actual, expected].map((value) => JSON.stringify(value));
  if (got !== wanted) console.log(`check ${count} gave ${got}, not ${wanted}`);
}
function thrown(action) {
  try {
    action();
  } catch (error) {
    return error.name;
  }
}

function base64() {
  is(['', 'f', 'fo', 'foo', '\xff\xfe', null].map((text) => btoa(text)), ['', 'Zg==', 'Zm8=', 'Zm9v', '//4=', 'bnVsbA==']);
  is(['Zg==', 'Zg', ' Z m\n8= ', 'Zh', '//4='].map((text) => atob(text)), ['f', 'f', 'fo', 'f', '\xff\xfe']);
  for (const text of ['Z', 'Zg=', 'Zg===', 'Z=g=', 'Zm-_', 'é']) is(thrown(() => atob(text)), 'InvalidCharacterError');
  is([thrown(() => btoa('ř')), thrown(() => btoa())], ['InvalidCharacterError', 'TypeError']);
}

function random() {
  const whole = new Uint32Array(12);
  const part = whole.subarray(2, 10);
  is(crypto.getRandomValues(part) === part, true);
  is([whole[1], whole[10], new Set(part).size], [0, 0, 8]);
  is(crypto.getRandomValues(new BigInt64Array(8192)).length, 8192);
  is(thrown(() => crypto.getRandomValues(new Uint8Array(65537))), 'QuotaExceededError');
  for (const wrong of [new Float32Array(1), new DataView(new ArrayBuffer(1)), [1]]) {
    is(thrown(() => crypto.getRandomValues(wrong)), 'TypeMismatchError');
  }
}

function errors() {
  const error = new DOMException('gone', 'NotFoundError');
  is([error instanceof Error, `${error}`, error.code, Object.keys(error)], [true, 'NotFoundError: gone', 8, []]);
  is([new DOMException().name, new DOMException().code, DOMException.ABORT_ERR, error.DATA_CLONE_ERR], ['Error', 0, 20, 25]);
  const target = {};
  function inner() {
    Error.captureStackTrace(target, inner);
  }
  (function outer() {
    inner();
  })();
  is([/inner/.test(target.stack), /outer/.test(target.stack), Object.keys(target)], [false, true, []]);
}

function events() {
  class Horse extends EventTarget {}
  const [horse, heard] = [new Horse(), []];
  const removed = () => heard.push('removed');
  const first = function (event) {
    heard.push([this === horse, event.target === horse, event.eventPhase, event.detail]);
    horse.removeEventListener('neigh', removed);
    event.preventDefault();
  };
  horse.addEventListener('neigh', first);
  horse.addEventListener('neigh', first);
  horse.addEventListener('neigh', removed);
  horse.addEventListener('neigh', { handleEvent: () => heard.push('once') }, { once: true });
  const event = new CustomEvent('neigh', { detail: 7, cancelable: true });
  is([horse.dispatchEvent(event), event.currentTarget, horse.dispatchEvent(new Event('neigh'))], [false, null, true]);
  is(heard, [[true, true, 2, 7], 'once', [true, true, 2, undefined]]);

  const controller = new AbortController();
  let calls = 0;
  horse.addEventListener('kick', (kick) => (calls++, kick.stopImmediatePropagation()), { signal: controller.signal });
  horse.addEventListener('kick', () => (calls += 10));
  horse.dispatchEvent(new Event('kick'));
  controller.abort();
  horse.dispatchEvent(new Event('kick'));
  is([calls, thrown(() => horse.dispatchEvent('kick')), thrown(() => new Event())], [11, 'TypeError', 'TypeError']);
}

async function aborting() {
  const [controller, heard] = [new AbortController(), []];
  const either = AbortSignal.any([new AbortController().signal, controller.signal]);
  controller.signal.onabort = (event) => heard.push(event.type);
  either.addEventListener('abort', () => heard.push(either.reason));
  is([controller.signal.aborted, thrown(() => either.throwIfAborted())], [false, undefined]);
  controller.abort('tired');
  controller.abort('again');
  is([heard, controller.signal.reason, AbortSignal.abort(null).aborted], [['abort', 'tired'], 'tired', true]);
  is([thrown(() => AbortSignal.abort().throwIfAborted()), thrown(() => new AbortSignal())], ['AbortError', 'TypeError']);
  const late = AbortSignal.timeout(50);
  is(late.aborted, false);
  await new Promise((resolve) => setTimeout(resolve, '200'));
  is(late.reason.name, 'TimeoutError');
}

async function timers() {
  let fired = false;
  clearTimeout(`${+setTimeout(() => (fired = true))}`);
  for (const id of [false, '', {}, NaN]) clearInterval(id);
  await new Promise((resolve) => setTimeout(resolve, 100));
  is(fired, false);
}

function encoding() {
  const encoder = new TextEncoder();
  const into = (size) => Object.values(encoder.encodeInto('aé€🐴', new Uint8Array(size)));
  is([0, 2, 3, 6, 9, 10, 11].map(into), [[0, 0], [1, 1], [2, 3], [3, 6], [3, 6], [5, 10], [5, 10]]);
  is([12, undefined, '\ud83d'].map((value) => [...encoder.encode(value)]), [[49, 50], [], [239, 191, 189]]);
  const decoder = new TextDecoder('utf8', { fatal: true });
  is([decoder.decode(Int8Array.of(104, 105)), decoder.fatal, decoder.ignoreBOM], ['hi', true, false]);
}

function searchParams() {
  const query = new URLSearchParams('a=1&a=2&b=3');
  query.delete('a', 1);
  query.delete('b', undefined);
  is([`${query}`, query.has('a', '2'), query.has('a', '1'), query.keys().next()], ['a=2', true, false, { value: 'a', done: false }]);
  query.append('n', null);
  query.set('u', undefined);
  is(`${query}`, 'a=2&n=null&u=undefined');
  const inits = [new Map([['k', 1]]), { list: [1, 2], own: { toString: () => 'x' } }, query, 5];
  is(inits.map((init) => `${new URLSearchParams(init)}`), ['k=1', 'list=1%2C2&own=x', 'a=2&n=null&u=undefined', '5=']);
  is(thrown(() => new URLSearchParams([['alone']])), 'TypeError');
  const sorted = new URLSearchParams('\ufb03=1&🌈=2');
  sorted.sort();
  is([...sorted.values()], ['2', '1']);

  const url = new URL('http://a.test/?x=%20');
  const { searchParams } = url;
  is([searchParams === url.searchParams, searchParams.get('x'), url.search], [true, ' ', '?x=%20']);
  searchParams.append('y', 1);
  url.hash = 'top';
  is(url.href, 'http://a.test/?x=+&y=1#top');
  url.search = 'z=2';
  is([[...searchParams], searchParams instanceof URLSearchParams, {}.toString.call(query)], [[['z', '2']], true, '[object URLSearchParams]']);
  const headers = new Headers(new Map([['Set-Cookie', 'a=1, b']]));
  headers.append('set-cookie', 2);
  is([headers.getSetCookie(), new Headers(headers).has('set-cookie')], [['a=1, b', '2'], true]);
}

function cloning() {
  const error = structuredClone(new TypeError('no', { cause: { code: 1 } }));
  is([error instanceof TypeError, error.message, error.cause], [true, 'no', { code: 1 }]);
  const boxes = structuredClone([Object(1), Object('s'), Object(false)]);
  is([boxes, typeof boxes[0]], [[1, 's', false], 'object']);
  class Bytes extends Uint8Array {}
  const bytes = new Bytes(4);
  const [view, other] = structuredClone([bytes.subarray(1), new DataView(bytes.buffer)]);
  is([view.constructor.name, view.byteOffset, view.buffer === other.buffer], ['Uint8Array', 1, true]);
  is([structuredClone(bytes, { transfer: [bytes.buffer] }).length, bytes.length], [4, 0]);
  is(Object.keys(structuredClone(JSON.parse('{"__proto__":1}'))), ['__proto__']);
  for (const value of [new WeakMap(), Symbol(), [() => {}], Promise.resolve()]) {
    is(thrown(() => structuredClone(value)), 'DataCloneError');
  }
}

function json() {
  const half = '🐴'[0];
  const value = { [half]: [half, '\udc34', '🐴', '\\ud83d', '\ue000d800'] };
  is(JSON.parse(JSON.stringify(value)), value);
  is(JSON.parse(`["${half}","\\uE000",2]`, (_, part) => (part === 2 ? 3 : part)), [half, '\ue000', 3]);
  for (const text of ['"\\ud83d', '["\\ud83d",]', `"\\${half}"`]) is(thrown(() => JSON.parse(text)), 'SyntaxError');
}

function dates() {
  const ten = Date.UTC(2024, 2, 7, 10);
  for (const [text, time] of [
    ['2024-03-07 10:00:00.123456Z', ten + 123],
    ['2024-03-07T10:00:00.5Z', ten + 500],
    ['2024-03-07 12:00:00+02', ten],
    ['2024-03-07T04:30:00-0530', ten],
    ['2024-03-07 10:00:00 UTC', ten],
    ['2024-03-07', Date.UTC(2024, 2, 7)],
    ['Thu, 07 Mar 2024 10:00:00 GMT', ten],
    ['Thu Mar 07 2024 11:00:00 GMT+0100 (Central European Standard Time)', ten],
    ['March 7, 2024 5:00 AM EST', ten],
    ['March 7, 2024', +new Date(2024, 2, 7)],
    ['7 March 2024', +new Date(2024, 2, 7)],
    ['2024/3/7 10:00', +new Date(2024, 2, 7, 10)],
    ['3/7/2024, 12:30:00 AM', +new Date(2024, 2, 7, 0, 30)],
    ['2024-13-07 10:00', NaN],
    ['March 7, 2024 25:00', NaN],
    ['soon', NaN],
  ]) {
    is([text, Date.parse(text), +new Date(text)], [text, time, time]);
  }
  class Day extends Date {}
  is([new Day(5) instanceof Day, +new Day(5), new Date().constructor === Date, typeof Date(), Date.name], [true, 5, true, 'string', 'Date']);
}

function locales() {
  for (const [number, locale, options, text] of [
    [1234567.8916, undefined, undefined, '1,234,567.892'],
    [1234.5, 'en-US', { minimumFractionDigits: 2 }, '1,234.50'],
    [1.005, 'en', { maximumFractionDigits: 2 }, '1.01'],
    [999.9999, 'en', {}, '1,000'],
    [1e21, 'en', { useGrouping: false }, '1000000000000000000000'],
    [1.5e-7, 'en', { maximumSignificantDigits: 1 }, '0.0000002'],
    [7, 'en', { minimumIntegerDigits: 2 }, '07'],
    [0.256, 'en', { style: 'percent' }, '26%'],
    [-5, 'en-US', { style: 'currency', currency: 'USD' }, '-$5.00'],
    [1234.5, 'de-DE', {}, '1.234,5'],
    [1234.5, 'cs', {}, '1\xa0234,5'],
    [12345678901234567890n, 'en', {}, '12,345,678,901,234,567,890'],
    [[1000, null, 2.25], 'en', { maximumFractionDigits: 1 }, '1,000,,2.3'],
  ]) {
    is(number.toLocaleString(locale, options), text);
  }
  const date = new Date(Date.UTC(2024, 2, 7, 15, 4, 5));
  const utc = (method, options) => date[method]('en-US', { timeZone: 'UTC', ...options });
  is(utc('toLocaleString'), '3/7/2024, 3:04:05 PM');
  is(utc('toLocaleDateString', { dateStyle: 'full' }), 'Thursday, March 7, 2024');
  is(utc('toLocaleTimeString', { hour: '2-digit', minute: '2-digit', hour12: false }), '15:04');

  const sorted = (words, options) => words.split(' ').sort((a, b) => a.localeCompare(b, 'en', options)).join(' ');
  is(sorted('Zeta éa B a A b eb _x 2 10 Łuk lz'), '_x 10 2 a A b B éa eb Łuk lz Zeta');
  is(sorted('p10 p2 p02b P1', { numeric: true }), 'P1 p2 p02b p10');
  is(['base', 'accent', 'case'].map((sensitivity) => 'a'.localeCompare('Á', undefined, { sensitivity })), [0, -1, -1]);
  is(['a'.localeCompare('B'), 'é'.localeCompare('e\u0301'), 'i'.toLocaleUpperCase('tr'), 'I'.toLocaleLowerCase()], [-1, 0, 'İ', 'i']);
}

(async () => {
  const subjects = [base64, random, errors, events, aborting, timers, encoding, searchParams, cloning, json, dates, locales];
  for (const subject of subjects) await subject();
  console.log('done');
})();
