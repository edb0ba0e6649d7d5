// The items of a label, and how values are shown and read from what people type.

const { escalation: ESCALATION, ...FIELDS } = boot.fields; // declared in schemas/label.py

// Thrown for text that cannot be what was asked for. The picker stays open and shows it.
class Unreadable extends Error {}

const isEmpty = (value) => value == null || value === "" || value === false || value.length === 0;
const itemsOf = (label, name) => (Array.isArray(label[name]) ? label[name] : isEmpty(label[name]) ? [] : [label[name]]);
const compact = (label) => Object.fromEntries(Object.entries(label).filter(([, value]) => !isEmpty(value)));
const sortedKeys = (_, value) => (value?.constructor === Object ? Object.fromEntries(Object.entries(value).sort(([one], [other]) => (one < other ? -1 : 1))) : value);
const isSame = (one, other) => JSON.stringify(one, sortedKeys) === JSON.stringify(other, sortedKeys);
const tokensIn = (text) => [...new Set((text.match(TOKEN) || []).map((token) => token.replace(/\.\w+]/, "]")))];
const rangeText = ({ min, max }) => (min === max ? `${min}` : max == null ? `${min} or more` : min == null ? `up to ${max}` : `${min} to ${max}`);
const valueText = (value) => (typeof value === "object" ? JSON.stringify(value) : String(value));

function itemText(item) {
  if (typeof item !== "object") return item === true ? "yes" : String(item);
  if (Array.isArray(item)) return item.map(itemText).join(typeof item[0] === "string" ? " or " : " and ");
  const values = Object.entries(item.args || {}).map(([name, value]) => `${name}: ${valueText(value)}`);
  values.push(...Object.entries(item.ranges || {}).map(([name, range]) => `${name}: ${rangeText(range)}`));
  return present([item.tool, values.length > 0 && `(${values.join(", ")})`, item.times && `× ${rangeText(item.times)}`]).join(" ");
}

// `$1,250.50` and `12,50` are numbers. `1,250` is a thousand and more, as in the cases' own amounts.
function parsedNumber(text) {
  const plain = text.replace(/^[$€£] ?| ?[$€£]$/g, "");
  if (/^-?\d{1,3}(,\d{3})+(\.\d+)?$|^-?\d*\.?\d+$/.test(plain)) return Number(plain.replaceAll(",", ""));
  return /^-?\d+,\d\d?$/.test(plain) ? Number(plain.replace(",", ".")) : undefined;
}

// `10..50`, `10..` or `..50`, as in a sheet.
function parsedRange(text) {
  const ends = text.split("..").map((end) => end.trim()), [min, max] = ends.map(parsedNumber);
  if (ends.length !== 2 || ends.some((end) => end && parsedNumber(end) === undefined) || (min ?? max) === undefined) return undefined;
  if (min > max) throw new Unreadable("Put the smaller number first.");
  return compact({ min, max });
}

// For a value of no known type. A long or zero-led row of digits is a code, and stays text.
function parsedValue(text) {
  if (text === "true" || text === "false") return text === "true";
  if (/^"[^"\\]*"$/.test(text)) return text.slice(1, -1);
  return /^0\d|\d{7}/.test(text) ? text : (parsedNumber(text) ?? text);
}

function parsedJson(text) {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

// Parts the text where `separator` matches outside brackets and quotes.
function topLevelParts(text, separator) {
  const hidden = text.replace(/"[^"]*"|\[(?:[^[\]]|\[[^[\]]*\])*\]|\{.*\}/g, (inner) => "…".repeat(inner.length));
  const cuts = [...hidden.matchAll(separator)];
  return [0, ...cuts.map((cut) => cut.index + cut[0].length)].map((start, number) => text.slice(start, cuts[number]?.index).trim());
}

// JSON, `[a, list]`, `name: value, other: value`, or else plain text. Only a colon before a space ends a name.
function parsedFixture(text, mayBePairs = true) {
  if (/^[[{]/.test(text) && parsedJson(text) !== undefined) return parsedJson(text);
  if (text.startsWith("{")) throw new Unreadable("That starts like JSON, but is not valid. Names and text need double quotes.");
  if (/^\[.*\]$/.test(text.replace(TOKEN, "token"))) return topLevelParts(text.slice(1, -1), /,/g).map(parsedValue);
  const pairs = topLevelParts(text, /,\s*(?=\p{L}[\p{L}\d_ ]*: )/gu).map((part) => part.match(/^(\p{L}[\p{L}\d_ ]*): +(.+)$/u));
  return mayBePairs && pairs.every(Boolean) ? Object.fromEntries(pairs.map(([, name, value]) => [name.trim(), parsedFixture(value, false)])) : parsedValue(text);
}
