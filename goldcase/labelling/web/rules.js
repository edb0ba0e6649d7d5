// Reads the table of rules in labelling/rules.py, and the label's JSON Schema. A test holds both readers to one result.

class Refused extends Error {
  constructor(problems) {
    super(problems.map((problem) => problem.message).join("; "));
    this.problems = problems;
  }
}

function narrows(action, other) {
  const staysWithin = ([name, { min = -Infinity, max = Infinity }]) => {
    const value = action.args?.[name], own = typeof value === "number" ? { min: value, max: value } : action.ranges?.[name];
    return own && min <= (own.min ?? -Infinity) && (own.max ?? Infinity) <= max;
  };
  const hasArgument = ([name, value]) => isSame(action.args?.[name], value);
  return action.tool === other.tool && Object.entries(other.args || {}).every(hasArgument) && Object.entries(other.ranges || {}).every(staysWithin);
}

function stringsTypedIn(item, isAction = item?.tool) {
  if (item === null || typeof item !== "object") return typeof item === "string" ? [item] : [];
  if (Array.isArray(item)) return item.flatMap((one) => stringsTypedIn(one));
  if (isAction) return [item.tool, ...stringsTypedIn(item.args || {}, false), ...Object.keys(item.ranges || {})];
  return Object.entries(item).flatMap(([name, value]) => [name, ...stringsTypedIn(value, false)]);
}

const wordsIn = (item) => stringsTypedIn(item).join(" ").replace(TOKEN, " ").toLowerCase().match(/[\p{L}\p{N}]{2,}/gu) || [];
const asWholeWords = (text) => new RegExp(`(?<![\\p{L}\\p{N}_])${escapeRegExp(text)}(?![\\p{L}\\p{N}_])`, "giu");

const FAULTS = {
  "unknown token": (item, _, known) => tokensIn(JSON.stringify(item)).find((token) => !known.tokens.includes(token)),
  "rare word": (item, _, known) => wordsIn(item).find((word) => known.rare.includes(word)),
  forbidden: (item, label) => [item].flat().some((action) => itemsOf(label, "forbidden_actions").some((ban) => narrows(action, ban))),
  counted: (item) => item.times,
  "too few calls"(most, label) {
    const ways = [itemsOf(label, "required_actions"), ...itemsOf(label, "alternative_actions")].filter((way) => way.length);
    return ways.length && ways.every((way) => way.reduce((sum, { times }) => sum + (times ? (times.min ?? 0) : 1), 0) > most);
  },
  "never escalated": (_, label) => label.escalation === "resolve",
  "banned phrase": (phrase, label) => itemsOf(label, "must_not_include").some((ban) => asWholeWords(ban).test(phrase)),
  "unknown clause": (item, _, known) => !known.clauses.includes(item),
  "unknown tool"(item, _, known) {
    const named = typeof item === "string" ? item.split(" before ") : [item].flat().map((action) => action.tool);
    return known.tools.length && named.some((name) => name !== "quoting" && !known.tools.includes(name));
  },
};

// The form only makes values of the right types, so the schema's limits are all that is left to check.
function beyondLimits(value, given) {
  const schema = given.$ref ? boot.schema.$defs[given.$ref.split("/").at(-1)] : given;
  if (schema.anyOf) return schema.anyOf.map((choice) => beyondLimits(value, choice)).find(Boolean);
  if (typeof value === "string" && [...value].length > schema.maxLength) return `it is longer than ${schema.maxLength} characters`;
  if (value?.length > schema.maxItems) return `there are more than ${schema.maxItems} items`;
  if (value < schema.minimum || value > schema.maximum) return `it must be from ${schema.minimum} to ${schema.maximum}`;
  if (Array.isArray(value)) return schema.items && value.map((item) => beyondLimits(item, schema.items)).find(Boolean);
  return Object.entries(schema.properties || {}).map(([name, part]) => value?.[name] != null && beyondLimits(value[name], part)).find(Boolean);
}

function problemsIn(written, known) {
  const problems = [];
  for (const { fields, fault, message } of boot.rules)
    for (const field of fields)
      itemsOf(written, field).forEach((item, index) => {
        const found = FAULTS[fault](item, written, known);
        if (found) problems.push({ field, index, message: message.replace("{}", () => found) });
      });
  for (const field of Object.keys(written).filter((name) => name in FIELDS))
    itemsOf(written, field).forEach((_, index, items) => {
      const message = beyondLimits(Array.isArray(written[field]) ? items.slice(0, index + 1) : written[field], boot.schema.properties[field]);
      if (message && !problems.some((other) => other.field === field && other.message === message)) problems.push({ field, index, message });
    });
  return problems;
}
