// Picking and editing the items of a label, from what the case offers.

const ANY = Symbol("any value");
const nameParts = (name) => name.replace(/(?<=[a-z])(?=[A-Z])/g, "_").toUpperCase().split(/[^A-Z]+/);

// The tools in the settings and in labels, and those whose arguments were named in this browser.
function knownTools() {
  const tools = new Map(Object.entries(app.overview.tools)), named = Object.entries(kept(`goldcase tools ${boot.home}`) || {});
  const called = app.view.calls.map(({ tool, args }) => [tool, Object.keys(args || {})]);
  for (const [tool, names] of [...named, ...called]) tools.set(tool, { ...Object.fromEntries(names.map((name) => [name, { choices: [] }])), ...tools.get(tool) });
  return tools;
}

function nameArguments(tool, text) {
  const key = `goldcase tools ${boot.home}`, names = present(text.split(/[\s,]+/)), earlier = new Map(Object.entries(kept(key) || {}));
  keep(key, Object.fromEntries(earlier.set(tool, [...new Set([...(earlier.get(tool) || []), ...names])])));
  return names;
}

function pickTool(question, first = []) {
  const names = [...knownTools().keys(), ...Object.keys(app.view.fixtures), ...app.view.known.tools];
  const oneWord = (text) => {
    if (/\s/.test(text)) throw new Unreadable("A tool's name has no spaces.");
    return asName(text);
  };
  return pick(question, [...first, ...asOptions(names)], { typed: oneWord, digits: true });
}

// The values that the case offers for an argument: those that fit its name or type, and the rest.
function candidates(name, { type, choices }) {
  if (choices.length || type === "boolean") return { fitting: choices.length ? choices : [true, false], others: [] };
  const text = caseText(app.view), parts = nameParts(name), known = leaves([app.view.fixtures, app.view.state]).map(([, value]) => value);
  const money = (text.match(/(?<=[$€£] ?)\d+(?:[.,]\d+)*/g) || []).map(parsedNumber).filter((amount) => amount !== undefined);
  const numbers = [...money, ...known.filter((value) => typeof value === "number")];
  if (type === "number" || type === "integer" || (!type && /amount|total|price/i.test(name))) return { fitting: money, others: numbers };
  const entities = parts.includes("USER") ? ["USERNAME"] : parts.every((part) => /^(CUSTOMER|FULL|NAME)$/.test(part)) ? ["PERSON"] : parts;
  const fitting = entities.flatMap((entity) => tokensIn(text).filter((token) => token.startsWith(`[${entity}_`)));
  return { fitting, others: [...tokensIn(text), ...known.filter((value) => typeof value === "string" && value.length < 40), ...(type ? [] : numbers)] };
}

function readArgument(text, { type }) {
  if (type === "string") return { value: text };
  const range = parsedRange(text), value = type === "number" || type === "integer" ? parsedNumber(text) : parsedFixture(text, false);
  if (!range && value === undefined) throw new Unreadable("Type a number, or a range such as 10..50.");
  return range ? { range } : { value };
}

// Always asked, even where only one value fits: a guess that no one saw would fail an agent that is right.
async function withArgument(action, name, schema = knownTools().get(action.tool)?.[name] || { choices: [] }, isBan = false) {
  const { fitting, others } = candidates(name, schema), isClosed = schema.choices.length > 0 || schema.type === "boolean";
  const options = asOptions([...fitting, ...others]).map(({ text, value }) => ({ text, value: { value } }));
  options.splice(isBan ? 0 : new Set(fitting).size, 0, { text: "Any value", value: ANY });
  const { value, range } = await pick(`${action.tool}: ${name}`, options, { typed: isClosed ? undefined : (text) => readArgument(text, schema) });
  const { args, ranges, ...rest } = action, set = (values, own) => Object.entries({ ...values, [name]: own }).filter(([, one]) => one !== undefined);
  const parts = Object.entries({ args: set(args, value), ranges: set(ranges, range) }).filter(([, pairs]) => pairs.length);
  return { ...rest, ...Object.fromEntries(parts.map(([part, pairs]) => [part, Object.fromEntries(pairs)])) };
}

async function pickAction(question, isBan = false) {
  let action = { tool: await pickTool(question) };
  const isAlsoRequired = app.form.label.required_actions?.some(({ tool }) => tool === action.tool);
  if (isBan && !isAlsoRequired) return action;
  if (!knownTools().has(action.tool)) nameArguments(action.tool, await pick(`${action.tool} is new. Its arguments, as names with commas between`, [{ text: "No arguments", value: "" }], { typed: asName }));
  for (const [name, schema] of Object.entries(knownTools().get(action.tool))) action = await withArgument(action, name, schema, isBan);
  return action;
}

async function withTimes({ times: _, ...action }) {
  const options = [{ text: "Once", value: null }, { text: "Twice", value: { min: 2, max: 2 } }, { text: "Once or twice", value: { min: 1, max: 2 } }, { text: "Once or more", value: { min: 1 } }];
  const typed = (text) => {
    const range = parsedRange(text) || parsedRange(`${text}..${text}`);
    if (!range || !Object.values(range).every((end) => Number.isInteger(end) && end >= 0 && end <= 100)) throw new Unreadable("Type a whole number up to 100, or a range such as 1..3.");
    return range;
  };
  return compact({ ...action, times: await pick(`How often may ${action.tool} be called?`, options, { typed }) });
}

async function editedAction(action, isBan) {
  const names = new Set([action.args, action.ranges, knownTools().get(action.tool)].flatMap((part) => Object.keys(part || {})));
  const now = (name) => (action.ranges?.[name] ? rangeText(action.ranges[name]) : name in (action.args || {}) ? valueText(action.args[name]) : "any value");
  const options = [...names].map((name) => ({ text: `${name}: ${now(name)}`, value: () => withArgument(action, name) }));
  async function addArguments() {
    for (const name of nameArguments(action.tool, await pick(`The name of another argument of ${action.tool}`, [], { typed: asName }))) action = await withArgument(action, name);
    return action;
  }
  options.push({ text: "Add an argument", value: addArguments }, ...(isBan ? [] : [{ text: "How often", value: () => withTimes(action) }]));
  return (await pick(`Edit ${action.tool}`, options))();
}

async function pickSet(pickOne, more) {
  const items = [await pickOne()];
  while (await pick(itemText(items), [{ text: "That is all", value: false }, { text: more, value: true }])) items.push(await pickOne());
  return items;
}

async function pickOrder() {
  const first = await pickTool("Which call must come first?");
  const later = await pickTool(`${first} comes before`, [{ text: "quoting an amount, a date or a code", value: "quoting" }]);
  if (first === later) throw new Error("A call cannot come before itself.");
  return `${first} before ${later}`;
}

function quotableValues() {
  const policy = app.view.suggested.map((id) => app.overview.clauses[id].text).join("\n"), own = caseText(app.view);
  const figures = `${policy}\n${own}`.match(/[$€£]\d+(?:[.,]\d+)*|\b\d+ (?:business )?(?:hour|day|week|month|year)s?/g) || [];
  return [...figures, ...leaves(app.view.fixtures).map(([, value]) => value).filter((value) => typeof value === "string" && value.length < 30), ...tokensIn(own)];
}

function wholeNumber(text) {
  if (!/^\d+$/.test(text)) throw new Unreadable("Type a whole number.");
  return Number(text);
}

function pickItem(field, initial = "") {
  const { shape, effect, title: prompt, choices, suggests } = field, { clauses } = app.overview;
  if (shape === "action sets") return pickSet(() => pickAction(prompt), "And another action");
  if (shape === "phrase sets") return pickSet(() => pickItem({ ...field, shape: "phrases" }), "Or another phrase");
  if (shape === "number") return pick(prompt, [], { typed: wholeNumber, initial });
  if (suggests === "tool pairs") return pickOrder();
  if (shape === "actions") return pickAction(prompt, effect === "forbids");
  if (shape === "text") return pick(prompt, [{ text: "Nothing in particular", value: "" }], { typed: asTyped, initial });
  if (choices.length) return pick(prompt, asOptions(choices));
  if (suggests === "clauses") return pick(prompt, asOptions([...app.view.suggested, ...Object.keys(clauses)]).map((option) => ({ ...option, more: clauses[option.value].text })), { search: true });
  const values = suggests === "values" ? quotableValues() : suggests === "sources" ? [...Object.keys(app.view.fixtures), ...app.view.suggested] : suggests;
  return pick(prompt, asOptions(values), { typed: asTyped, hint: rubricHint, initial });
}

async function addTo(name) {
  if (FIELDS[name].shape === "flag") return change({ [name]: !app.form.label[name] });
  await followPolicy();
  const item = await pickItem(FIELDS[name]), items = itemsOf(app.form.label, name);
  if (["text", "number"].includes(FIELDS[name].shape)) change({ [name]: item });
  else if (!items.some((other) => isSame(other, item))) change({ [name]: [...items, item] });
}

async function editItem(name, index) {
  await followPolicy();
  const field = FIELDS[name], item = itemsOf(app.form.label, name)[index];
  const edited = (one, own) => (one.tool ? editedAction(one, field.effect === "forbids") : pickItem(own, String(one)));
  if (field.shape === "flag") return addTo(name);
  if (!Array.isArray(item)) return replaceItem(name, index, await edited(item, field));
  const part = await pick("Edit which part?", item.map((one, number) => ({ text: itemText(one), value: number })), { search: true });
  replaceItem(name, index, item.with(part, await edited(item[part], { ...field, shape: "phrases" })));
}

function pickOwnItem(question, names = Object.keys(FIELDS).sort((one, other) => placeOf(one) - placeOf(other))) {
  const items = names.flatMap((name) => itemsOf(app.form.label, name).map((item, index) => ({ text: `${FIELDS[name].title}: ${itemText(item)}`, value: [name, index] })));
  if (!items.length) throw new Error("The label has no such item yet.");
  return pick(question, items, { search: true });
}

async function pickTimes() {
  const [name, index] = await pickOwnItem("How often: which action?", ["required_actions", "optional_actions"]);
  replaceItem(name, index, await withTimes(app.form.label[name][index]));
}

// The last label, with its arguments read from this case where they came from the last one's fixtures.
async function takeOverLast() {
  if (!app.last) throw new Error("There is no last label yet.");
  const here = new Map(leaves(app.view.fixtures)), there = leaves(app.last.view.fixtures), text = caseText(app.view);
  const moved = (value) => here.get(there.find(([, old]) => old === value)?.[0]);
  const isLacking = (value) => (typeof value === "number" ? !asWholeWords(String(value)).test(text) : tokensIn(String(value)).some((token) => !tokensIn(text).includes(token)));
  async function adapted(item) {
    if (Array.isArray(item)) {
      const items = [];
      for (const one of item) items.push(await adapted(one));
      return items;
    }
    for (const [name, value] of Object.entries(item.args || {})) {
      if (moved(value) !== undefined) item = { ...item, args: { ...item.args, [name]: moved(value) } };
      else if (isLacking(value)) item = await withArgument(item, name);
    }
    return item;
  }
  const label = {};
  for (const [name, value] of Object.entries(app.last.label)) label[name] = name === "must_include" ? value.map((item) => String(moved(item) ?? item)) : await adapted(value);
  takeOver(label);
}
