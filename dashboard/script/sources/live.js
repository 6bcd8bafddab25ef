// Sources. Both answer `ask(name, question)` alike; only the live one can change anything.

const PAGE = 50;
const CHART_DAYS = 30;

function liveSource(token) {
  async function ask(name, question = {}) {
    const body = JSON.stringify({ project: route.project, ...question });
    const response = await fetch(`api/${name}`, { method: "POST", headers: bearer(token), body }).catch(() => {
      throw new Error("The dashboard's server is not answering. Start it again with “toolcrib dashboard”.");
    });
    if (!response.ok) throw Object.assign(new Error(await response.text()), { locked: response.status === 401 });
    const answer = await response.json();
    if (answer.error) throw new Error(answer.message);
    return answer;
  }
  async function search(kind, query) {
    const found = await ask("call", { tool: "read_memory_search", arguments: { query, kinds: [kind], limit: 25 } });
    return { ids: found.results.map((result) => result.id), notices: found.notices ?? [] };
  }
  return { live: true, ask, search };
}

const bearer = (secret) => ({ Authorization: `Bearer ${secret}` });
