// Work that goes to the local server. pack.js has the same methods.

// The case, or the policy, is no longer as this tab shows it.
class Conflict extends Error {}

function serverBackend(person) {
  const token = new URLSearchParams(location.search).get("token");
  async function ask(action, request = {}) {
    const options = { method: "POST", headers: { "X-Token": token }, body: JSON.stringify({ person, ...request }) };
    const response = await fetch(`/api/${action}`, options).catch(() => {
      throw new Error("goldcase label is no longer running. What was saved before is safe.");
    });
    const answer = await response.json();
    if (response.ok) return answer;
    throw answer.problems?.length ? new Refused(answer.problems) : new (response.status === 409 ? Conflict : Error)(answer.error);
  }
  return {
    savedText: "Saved",
    people: () => ask("people"),
    edition: () => ask("edition"),
    overview: () => ask("overview"),
    search: (text) => ask("search", { text }),
    load: (id) => ask("case", { case: id }),
    draft: (id) => ask("draft", { case: id }),
    preview: (id, value, kind) => ask("preview", { case: id, value, kind }),
    save: (entry) => ask("save", entry),
  };
}
