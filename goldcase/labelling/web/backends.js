// Where work is kept: with the local server, or for a pack, in this browser until it is saved as a file.

class Conflict extends Error {}

function serverBackend(person) {
  const token = new URLSearchParams(location.search).get("token");
  async function ask(action, request) {
    const options = { method: "POST", headers: { "X-Token": token }, body: JSON.stringify({ person, ...request }) };
    const response = await fetch(`/api/${action}`, options).catch(() => {
      throw new Error("Not saved: goldcase label is no longer running. Everything saved before is safe.");
    });
    const answer = await response.json();
    if (!response.ok) throw new (response.status === 409 ? Conflict : Error)(answer.error);
    return answer;
  }
  return { overview: () => ask("overview", {}), load: (id) => ask("case", { case: id }), save: (record) => ask("save", record), savedText: "Saved" };
}

function packBackend(person, pack) {
  const storageKey = `goldcase ${pack.id}`;
  const stored = () => JSON.parse(localStorage.getItem(storageKey) || "[]");
  const verdicts = { approve: `Approved by ${person}`, reject: `Rejected by ${person}`, fix: null };

  function load(id) {
    let view = structuredClone(pack.cases[id]);
    stored().forEach(({ type, label, details, case: caseId }, number) => {
      if (caseId !== id) return;
      if (type === "label") Object.assign(view, { mine: { by: person, label }, revision: `local ${number}` });
      if (type === "intent") view.intent = details.intent;
      if (type === "fixture") view.fixtures[details.name] = details.value;
      if (type in verdicts) view.verdict = verdicts[type];
      if (type !== "fix") return;
      const value = new RegExp(`(?<![\\p{L}\\d])${escapeRegExp(details.value)}(?![\\p{L}\\d])`, "giu");
      const hide = (_, item) => (typeof item === "string" ? item.replace(value, "█████") : item);
      for (const part of ["subject", "messages", "evidence", "state", "fixtures"]) view[part] = JSON.parse(JSON.stringify(view[part]), hide);
    });
    return view;
  }

  return {
    savedText: "Kept in this browser",
    load: async (id) => load(id),
    async overview() {
      const overview = structuredClone(pack.overview);
      for (const [name, rows] of Object.entries(overview.queues)) {
        const types = name === "review" ? ["approve", "reject"] : ["label"];
        const done = new Set(stored().filter((record) => types.includes(record.type)).map((record) => record.case));
        for (const row of rows) row.done ||= done.has(row.id);
      }
      return overview;
    },
    async save({ revision, ...record }) {
      if (record.type === "label" && revision !== load(record.case).revision) throw new Conflict("This case was saved in another tab since you opened it.");
      localStorage.setItem(storageKey, JSON.stringify([...stored(), { ...record, by: person }]));
      return load(record.case);
    },
    download() {
      const all = stored();
      const isSuperseded = (record, number) => record.type === "label" && all.some((later, at) => at > number && later.type === "label" && later.case === record.case);
      const lines = all.filter((record, number) => !isSuperseded(record, number)).map((record) => `${JSON.stringify(record)}\n`);
      Object.assign(element("a"), { href: URL.createObjectURL(new Blob(lines)), download: `${pack.name}.jsonl` }).click();
      tell(`Saved ${pack.name}.jsonl. Send it to whoever gave you this page.`, "good");
    },
  };
}
